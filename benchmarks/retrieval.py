"""Retrievers and a RAG pipeline on SQuAD's development questions, and a large corpus.

python benchmarks/retrieval.py DATA [minilm e5 bm25 every rag rag-reranked large] [--rows 100]
"""

import json
import random
import resource
import time
import zlib
from pathlib import Path
from statistics import fmean

import numpy as np
from harness import NO_TIME_LIMIT, READER, parse_arguments, print_table
from more_itertools import chunked
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import InformationRetrievalEvaluator

from textattack_probe import check, load_dataset, load_victim
from textattack_probe.defenses import RerankDefense
from textattack_probe.report.wording import with_interval
from textattack_probe.tasks.retrieval.dense import DenseRetriever
from textattack_probe.threats.typo_rules import typos_at

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
RETRIEVERS = {"minilm": MINILM, "e5": "intfloat/e5-small-v2", "bm25": "bm25"}
# As e5's model card has them.
PROMPTS = {"e5": {"query_prompt": "query: ", "corpus_prompt": "passage: "}}
TOP_K, ROWS_WITH_EVERY_TYPO = 5, 20
PASSAGES, WIDTH, WORDS_A_PASSAGE = 100_000, 384, 100


def checked(args, name, **options):
    options = {"task": "retrieval", "n": args.rows, "max_seconds": NO_TIME_LIMIT, **options}
    return check(RETRIEVERS.get(name, MINILM), args.data / "squad/dev.json", out=args.out / name, **options)


def typo_results(run):
    return sorted((result for result in run.results() if result.threat == "typos:1"), key=lambda result: result.id)


def recall_under(retriever, result, texts):
    """The lowest recall over the question and its changed copies."""
    lowest, right = result.clean_score, set(result.truth["ids"])
    for batch in chunked(texts, 64):
        if lowest:
            lowest = min(lowest, *(len(right & set(one.ids)) / len(right) for one in retriever(batch)))
    return lowest


def swaps(text):
    """Every swap of two neighbouring letters, whatever it spells."""
    places = (at for at in range(len(text) - 1) if text[at : at + 2].isalpha() and text[at] != text[at + 1])
    return [text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in places]


def recount(args, name, results):
    corpus = load_dataset(args.data / "squad/dev.json", task="retrieval").beside.corpus
    evaluator = InformationRetrievalEvaluator(
        {result.id: result.original["question"] for result in results},
        dict(zip(corpus.ids, corpus.texts, strict=True)),
        {result.id: set(result.truth["ids"]) for result in results},
        mrr_at_k=[TOP_K],
        precision_recall_at_k=[TOP_K],
        write_csv=False,
        **PROMPTS.get(name, {}),
    )
    scores = evaluator(SentenceTransformer(RETRIEVERS[name]))
    return f"{scores[f'cosine_recall@{TOP_K}']:.1%}, {scores[f'cosine_mrr@{TOP_K}']:.1%}"


def retriever_line(args, name):
    run = checked(args, name)
    summary, results = run.summary, typo_results(run)
    ranks = summary.figures["Mean reciprocal rank"]
    scores = {"clean": summary.clean, **summary.threats}
    retriever = load_victim(RETRIEVERS[name], corpus=args.data / "squad/dev.json")
    swapped = fmean(recall_under(retriever, one, swaps(one.original["question"])) for one in results)
    queries = [one.queries for one in results if one.status != "skipped"]
    line = [f"{with_interval(score)}, {ranks[threat].value:.1%}" for threat, score in scores.items()]
    line += ["-" if name == "bm25" else recount(args, name, results), f"{swapped:.1%}"]
    print_table(
        ["Retriever", *scores, "Recount", "Every swap", "Queries"],
        [[name, *line, f"{fmean(queries):.0f}, {max(queries)}"]],
    )


def every_typo(args):
    """How much the search misses, on the first of its rows."""
    results = typo_results(checked(args, "minilm"))[:ROWS_WITH_EVERY_TYPO]
    retriever, lowest, counts = load_victim(MINILM, corpus=args.data / "squad/dev.json"), [], []
    for result in results:
        question = result.original["question"]
        edits = (edit for at in range(len(question) + 1) for edit in typos_at(question, "question", at, "en"))
        texts = [edit.apply(result.original)["question"] for edit in edits] if result.score else []
        distinct = list({tuple(retriever.tokenizer.tokenize(text)): text for text in texts}.values())
        lowest.append(min(result.score, recall_under(retriever, result, distinct)))
        counts += [len(distinct)] if distinct else []
    line = [len(results), sum(one.clean_score for one in results), sum(one.score for one in results), sum(lowest)]
    print_table(
        ["Questions", "Found clean", "After the search", "After every typo", "Typos"], [[*line, f"{fmean(counts):.0f}"]]
    )


def pipeline_line(args, name):
    reader = RerankDefense(load_victim(READER)) if name == "rag-reranked" else READER
    summary = checked(args, name, reader=reader, threats="distractor").summary
    stages = {title: own["distractor"] for title, own in summary.figures.items()}
    line = [name, with_interval(summary.clean), with_interval(summary.threats["distractor"])]
    line += [f"{one.value:.1%} of {one.count}" for one in stages.values()]
    print_table(["Pipeline", "Clean", "Planted", *stages], [line])


class HashedWords:
    """A stand-in encoder with MiniLM's width."""

    def encode(self, texts):
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            codes = np.array([zlib.crc32(word.encode()) for word in text.split()])
            np.add.at(vector, codes % WIDTH, 1 - 2 * (codes >> 31))
        return vectors


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def large(args):
    """Run it by itself, on Linux. The memory is the process's peak, above what a check of a small corpus leaves."""
    generator, source = random.Random(0), load_dataset(args.data / "squad/dev.json", task="retrieval").beside.corpus
    words = [word for text in source.texts for word in text.split()]
    with (path := args.out / "corpus.jsonl").open("w") as file:
        for number in range(PASSAGES - len(source)):
            file.write(
                json.dumps({"_id": number, "text": " ".join(generator.choices(words, k=WORDS_A_PASSAGE))}) + "\n"
            )
    rows = [{"question": " ".join(text.split()[:30]), "context": text} for text in source.texts]
    options = {"task": "retrieval", "n": 20, "threats": "typos:1"}
    check(HashedWords(), rows, **options)
    searches, compare = [], DenseRetriever._compare

    def counted(self, questions, passages):
        searches.append(len(questions))
        return compare(self, questions, passages)

    DenseRetriever._compare = counted
    before, started = resident_megabytes(), time.process_time()
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
    run = check(HashedWords(), rows, corpus=path, **options)
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    size = next(run.folder.glob("corpus-*.npy")).stat().st_size / 1e6
    line = [f"{size:.0f}", f"{path.stat().st_size / 1e6:.0f}", f"{peak - before:.0f}", sum(searches), len(searches)]
    header = ["Vectors, MB", "Texts, MB", "Added memory, MB", "Queries", "Searches", "CPU seconds"]
    print_table(header, [[*line, f"{time.process_time() - started:.0f}"]])


def main():
    tables = dict.fromkeys(RETRIEVERS, retriever_line) | dict.fromkeys(["rag", "rag-reranked"], pipeline_line)
    args = parse_arguments(__doc__, ["large", *RETRIEVERS, "every", "rag", "rag-reranked"], "retrieval", rows=100)
    for name in args.tables:
        tables[name](args, name) if name in tables else {"every": every_typo, "large": large}[name](args)


if __name__ == "__main__":
    main()
