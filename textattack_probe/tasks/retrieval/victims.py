"""Gives a retriever its corpus, and matches the data to what the model turns out to be."""

import copy
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.base import layers_of
from textattack_probe.engine import preflight
from textattack_probe.engine.inference import ask_each
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.errors import ProbeError
from textattack_probe.loading import name_of
from textattack_probe.models.checkpoints import file_of
from textattack_probe.options import CheckOptions, LoadOptions
from textattack_probe.task_victims import CleanAnswers, Matched, TaskVictims
from textattack_probe.tasks.names import F1
from textattack_probe.tasks.question_answering.victims import about_sentences
from textattack_probe.tasks.retrieval import RAG_TASKS
from textattack_probe.tasks.retrieval.corpus import Corpus
from textattack_probe.tasks.retrieval.data import Collection
from textattack_probe.tasks.retrieval.functions import BlackBoxRetriever
from textattack_probe.tasks.retrieval.opening import BM25_NAME, open_retrieval
from textattack_probe.tasks.retrieval.pipeline import OwnPipeline, Pipeline, RetrieveAndRead
from textattack_probe.tasks.retrieval.ranking import Ranking, RightPassages, ids_in
from textattack_probe.tasks.retrieval.retriever import Retriever
from textattack_probe.tasks.retrieval.stages import Stages
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import as_one_text
from textattack_probe.utils.counting import counted
from textattack_probe.victims.base import Victim
from textattack_probe.victims.local.extractive import ExtractiveReader

_SMALL_CORPUS = 20  # times k
_SEARCHED_FOR_AN_ANSWER = 100


class _Victims(TaskVictims):
    def open_own(self, options: LoadOptions) -> Victim:
        return open_retrieval(options)

    def could_open(self, name: str) -> bool:
        with suppress(Exception):  # The error that brought us here says what is wrong with the name.
            return name.lower() == BM25_NAME or bool(file_of(name, "modules.json"))
        return False

    def as_victim(self, model: object, options: LoadOptions) -> Victim:
        return open_retrieval(replace(options, name_or_folder=model))

    def attach(self, victim: Victim, rows: Rows, options: CheckOptions) -> Victim:
        collection, retriever = _collection(rows), copy.copy(_retriever_of(victim))
        if retriever.source is not None and not collection.has_own_corpus:
            raise ProbeError("The data was read without this retriever's corpus. Give corpus= where the data is read.")
        if isinstance(victim, RetrieveAndRead):
            _answers(rows, options)  # Before the wait for the corpus's vectors.
        retriever.use(collection.corpus, None if options.out is None else Path(options.out))
        return RetrieveAndRead(retriever, victim.reader) if isinstance(victim, RetrieveAndRead) else retriever

    def match(self, victim: Victim, rows: Rows, options: CheckOptions) -> Matched:
        retriever, corpus = _retriever_of(victim), _collection(rows).corpus
        if isinstance(victim, BlackBoxRetriever) and victim.gives_answers:
            if options.top_k:
                raise ProbeError(
                    "--top-k is for a retriever, and this model returns an answer, not a list of passages."
                )
            own = OwnPipeline(victim, options.score or F1)
            return Matched(own, _with_answers(rows, options, own, None))
        if options.score and not isinstance(victim, Pipeline):
            raise ProbeError("--score is for a model that answers, and this one returns passages.")
        is_whole = _searches_only_the_corpus(retriever, rows, options)
        settings = {"--top-k": retriever.top_k, "the corpus": corpus.digest()}
        rows = replace(rows, notices=[*rows.notices, *_about_the_corpus(retriever, rows, is_whole=is_whole)])
        if isinstance(victim, RetrieveAndRead):
            rows = _with_answers(rows, options, victim, corpus)
            _check_reader(victim, rows, options)
        elif not (rows.labelled or options.unlabelled) and _collection(rows).answers is not None:
            raise ProbeError(
                f"{rows.title} has answers, and names no right passages. Give a --reader to score the answers, or "
                "--unlabelled to score how often the best passage stays."
            )
        return Matched(victim, rows, settings)

    def doubt(self, victim: Victim, rows: Rows, answers: CleanAnswers, level: float) -> str | None:
        if not (isinstance(victim, Retriever) and rows.labelled):
            return None
        if any(RightPassages.parse(example.truth).recall(ids_in(answer)) for example, answer in answers):
            return None
        return (
            f"The retriever probably has other ids or another corpus than the data, since it finds no right passage "
            f"for any of {len(answers)} clean questions. See to --corpus, and to what it returns."
        )

    def notices(self, victim: Victim, answers: CleanAnswers) -> list[str]:
        if not isinstance(victim, Pipeline) or victim.score != F1:
            return []
        if isinstance(layers_of(victim.parts[0])[0], ExtractiveReader):
            return []
        return about_sentences([(example, Stages.of(answer).answer) for example, answer in answers])


VICTIMS = _Victims()


def _collection(rows: Rows) -> Collection:
    assert isinstance(rows.beside, Collection)
    return rows.beside


def _retriever_of(victim: Victim) -> Retriever:
    retriever = victim.retriever if isinstance(victim, RetrieveAndRead) else victim
    assert isinstance(retriever, Retriever)
    return retriever


def _first_rows(rows: Rows, options: CheckOptions) -> list[Example]:
    return draw_sample(rows.examples, preflight.ROWS, options.seed or 0)


def _searches_only_the_corpus(retriever: Retriever, rows: Rows, options: CheckOptions) -> bool:
    """A function may search more. One whose ids are all unknown would score 0 by our mistake, and is refused."""
    corpus = retriever.corpus
    if retriever.takes_planted or not corpus:
        return retriever.takes_planted
    questions = [rows.columns_of(example) for example in _first_rows(rows, options)]
    rankings: list[Ranking] = list(ask_each(retriever, questions, options.max_seconds).values())
    ids = [one for ranking in rankings for one in ranking.ids]
    unknown = [one for one in ids if corpus.place_of_id(one) is None]
    if ids and unknown == ids:
        raise ProbeError(
            f"The retriever returns passages such as {ids[0]!r}, and none is in the corpus, whose ids are like "
            f"{corpus.ids[0]!r}. Return the corpus's ids or its passages' texts, or give your own with --corpus."
        )
    return not unknown


def _about_the_corpus(retriever: Retriever, rows: Rows, *, is_whole: bool) -> list[str]:
    corpus, top_k, notices = retriever.corpus, retriever.top_k, []
    if is_whole and len(corpus) < _SMALL_CORPUS * top_k:
        notices.append(
            f"The corpus has only {counted(len(corpus), 'passage')}, so a random top {top_k} would hold the right one "
            f"{min(top_k / len(corpus), 1):.0%} of the time. Give the corpus that you deploy with --corpus."
        )
    if copies := sum(corpus.copies) - len(corpus):
        notices.append(
            f"The corpus repeats {counted(copies, 'passage')}. A copy takes a rank, and is as right as its text."
        )
    if crowded := sum(len(ids_in(example.truth)) > top_k for example in rows.examples):
        notices.append(
            f"For {counted(crowded, 'question')} there are more than {top_k} right passages, so no recall is full."
        )
    return notices


def _answers(rows: Rows, options: CheckOptions) -> dict[str, Answers] | None:
    answers = None if options.unlabelled else _collection(rows).answers
    if answers is None and rows.labelled and not options.unlabelled:
        raise ProbeError(
            f"This model gives answers, and {rows.title} has none. Add a column answers, or give --unlabelled to score "
            "how often the answer stays the same."
        )
    return answers


def _with_answers(rows: Rows, options: CheckOptions, pipeline: Pipeline, corpus: Corpus | None) -> Rows:
    """Return the rows with their answers as the truth, and where we can see the retrieval, their right passages."""
    answers, examples, notices = _answers(rows, options), list(rows.examples), list(rows.notices)
    plants = False
    if isinstance(pipeline, RetrieveAndRead) and corpus is not None:
        notices.append(f"The top {pipeline.retriever.top_k} passages go to the reader {name_of(pipeline.reader)}.")
        if not pipeline.retriever.takes_planted:
            notices.append("No passage is planted, since we cannot add one to what a function or an endpoint searches.")
        if answers is not None and corpus and not rows.labelled:
            examples = _with_likeliest_passages(rows, corpus, answers)
            notices.append("The data names no right passages, so each is BM25's best of those that hold the answer.")
        places = [[corpus.place_of_id(one) for one in ids_in(example.truth)] for example in examples]
        if all(own and None not in own for own in places):
            plants = pipeline.retriever.takes_planted
            contexts = (as_one_text(corpus.texts[place or 0] for place in own) for own in places)
            examples = [replace(one, texts=(*one.texts, text)) for one, text in zip(examples, contexts, strict=True)]
    examples = [replace(one, truth=answers and answers[one.id].located(one.texts[-1])) for one in examples]
    return replace(
        rows,
        examples=examples,
        size=len(examples),
        input_columns=["question", "context"][: len(examples[0].texts)],
        task=RAG_TASKS[pipeline.score, plants].name,
        labelled=answers is not None,
        notices=notices,
    )


def _with_likeliest_passages(rows: Rows, corpus: Corpus, answers: dict[str, Answers]) -> list[Example]:
    from textattack_probe.tasks.retrieval.bm25 import BM25

    (index := BM25(None, min(_SEARCHED_FOR_AN_ANSWER, len(corpus) - 1))).use(corpus, None)
    examples = []
    for example in rows.examples:
        gold = answers[example.id]
        hits = index([f"{example.texts[0]} {gold}"])[0].hits
        if (right := next((hit for hit in hits if gold.occur_in(hit.text or "")), None)) is None:
            raise ProbeError(
                f"{_collection(rows).places[example.id]}: no passage about this question holds its answer "
                f"{str(gold)[:80]!r}. Name each question's passage in a column context or relevant_ids."
            )
        examples.append(replace(example, truth=RightPassages([right.id])))
    return examples


def _check_reader(pipeline: RetrieveAndRead, rows: Rows, options: CheckOptions) -> None:
    """Let the reader settle how it answers, and refuse one that no planted passage could ever reach."""
    if "context" not in rows.input_columns or isinstance(layers_of(pipeline.reader)[0], ExtractiveReader):
        return
    first = _first_rows(rows, options)
    preflight.settle(pipeline.reader, [example.model_input for example in first], options.max_seconds)
    if preflight.ignored_columns(pipeline.reader, list(map(rows.columns_of, first)), ["context"], options.max_seconds):
        raise ProbeError(
            "--reader: its answers do not depend on the passages that it is given. If it retrieves its own, give it "
            "as the model, as a function of the question alone."
        )
