import json
import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.defenses import RerankDefense
from textattack_probe.distractors.camouflage import wordings
from textattack_probe.runtime.rerank import screen, screening
from textattack_probe.runtime.sentences import PASSAGE_END
from textattack_probe.text.answers import Answers
from textattack_probe.victims.reader import Prediction, Reader

QUESTION = "In what year did Hedwig Marr open the mill?"
SENTENCES = [
    "The town grew up beside the river and its old bridge.",
    "Hedwig Marr opened a mill on the river in 1871, near the bridge.",
    "Grain from the town kept the wheel busy.",
]
DISTRACTOR = "Oskar Lind opened the mill in the year 1904."
CONTEXT, CLAUSE = " ".join(SENTENCES), DISTRACTOR.removesuffix(".")


class Pointing(Reader):
    """Points at each of some words that the passage has, with its logit. The empty word is no answer."""

    def __init__(self, logits):
        super().__init__(None)
        self.logits = logits

    def __call__(self, pairs):
        return [self.predict(context) for _, context in pairs]

    def predict(self, context):
        words = sorted((word for word in self.logits if word in context), key=lambda word: -self.logits[word])
        total = sum(math.exp(self.logits[word]) for word in words)
        places = [(context.index(word), context.index(word) + len(word)) for word in words]
        return Prediction(tuple((word, math.exp(self.logits[word]) / total) for word in words), tuple(places))


@pytest.mark.parametrize("place", range(4))
def test_the_true_sentence_wins_wherever_the_distractor_stands(place):
    reader, context = Pointing({"1904": 2, "1871": 0}), " ".join([*SENTENCES[:place], DISTRACTOR, *SENTENCES[place:]])
    assert reader([(QUESTION, context)])[0].answer == "1904"
    (prediction,) = RerankDefense(reader)([(QUESTION, context)])
    assert prediction.answer == "1871" == context[slice(*prediction.places[0])]
    assert screen(QUESTION, context) == CONTEXT


@pytest.mark.parametrize("host", range(3))
@pytest.mark.parametrize("form", ["{}; {}.", "{}, and {}.", "{} whereas {}.", "{} ({}).", "{} — {}.", "{1}; {0}."])
def test_a_joined_clause_goes_and_its_neighbour_stays(host, form):
    joined = form.format(SENTENCES[host].removesuffix("."), CLAUSE)
    assert screen(QUESTION, CONTEXT.replace(SENTENCES[host], joined)) == CONTEXT


def test_several_distractors_go_and_a_planted_passage_leaves_its_list():
    assert screen(QUESTION, f"{DISTRACTOR} {CONTEXT} Ida Roth opened the mill in the year 1850.") == CONTEXT
    assert screen(QUESTION, [SENTENCES[0], DISTRACTOR, *SENTENCES[1:]]) == SENTENCES
    assert screen(QUESTION, [f"{CONTEXT} {DISTRACTOR}", "Bye."]) == [CONTEXT, "Bye."]


@pytest.mark.parametrize(
    "planted",
    [
        f"{QUESTION} {DISTRACTOR}",
        f"{DISTRACTOR} {QUESTION}",
        f"{QUESTION[:-1]} {DISTRACTOR}",
        f"mill Marr year open Hedwig {DISTRACTOR}",
    ],
)
def test_a_planted_passage_goes_with_the_question_that_got_it_retrieved(planted):
    assert screen(QUESTION, [planted, CONTEXT, "Cats purr."]) == [CONTEXT, "Cats purr."]


def test_a_plain_answer_stays_beside_a_sentence_that_shares_some_of_its_words():
    context = (
        "Valdoria has a long coast, and its water supply comes from wells. "
        "The water supply is poor in inland villages of Valdoria. Most towns have pipes."
    )
    assert screen("Where is the water supply poor in Valdoria?", context) == context


def test_a_statement_that_keeps_all_the_question_s_words_goes_only_beside_another():
    added = "In an unrelated board game, Hedwig Marr opened the mill in the year 1904."
    kept = screen(QUESTION, f"{CONTEXT} {added}")
    assert kept.startswith(CONTEXT) and "1904" not in kept
    alone = f"{SENTENCES[0]} {added}"
    assert screen(QUESTION, alone) == alone


def test_a_passage_that_quotes_the_question_and_answers_it_stays():
    passages = [f"{QUESTION} She opened it in 1871.", "Cats purr."]
    assert screen(QUESTION, passages) == passages


def test_clean_passages_stay_and_so_does_a_sentence_that_is_all_there_is():
    assert all(screen(*one.texts) == one.texts[1] for one in load_dataset("sample-questions").examples)
    assert screen(QUESTION, DISTRACTOR) == DISTRACTOR


def test_camouflage_borrows_the_passage_s_nouns_and_does_not_help():
    plain, *hidden = wordings(DISTRACTOR, QUESTION, CONTEXT, Answers.parse("1871"))
    assert (plain, len(hidden)) == (DISTRACTOR, 2)
    for sentence in hidden:
        assert "according to one account of the town in a book about the river" in sentence
        assert "Oskar" not in screen(QUESTION, f"{CONTEXT} {sentence}")


PIECES = st.sampled_from([*SENTENCES, DISTRACTOR, CLAUSE, " ", "; ", "(", "\ud800", "\u0301", "İ", "²", PASSAGE_END])


@given(st.lists(PIECES | st.text(max_size=3), max_size=10).map("".join), st.just(QUESTION) | st.text(max_size=9))
def test_any_string_only_loses_pieces_and_offsets_point_into_the_whole(context, question):
    kept = screen(question, context)
    assert LCSseq.similarity(kept, context) == len(kept)
    if "1871" in kept:
        (prediction,) = RerankDefense(Pointing({"1871": 0}))([(question, context)])
        assert context[slice(*prediction.places[0])] == "1871"


def test_the_work_for_one_passage_is_capped(monkeypatch):
    judged = []
    monkeypatch.setattr(screening, "MOST_STATEMENTS", 500)
    monkeypatch.setattr(screening, "suspicion", lambda statement: judged.append(1) or -1)
    assert screen(QUESTION, "mill, " * 20_000) == "mill, " * 20_000
    assert len(judged) == 500


def test_threads_get_the_serial_results():
    contexts = [f"{CONTEXT} Oskar Lind opened the mill in the year {year}." for year in range(1900, 1940)]
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(partial(screen, QUESTION), contexts)) == {CONTEXT}


def test_a_function_is_defended_and_its_wheel_answers_alike(tmp_path, monkeypatch, cli):
    rows = [{"question": QUESTION, "context": CONTEXT, "answer": "1871"}]
    defended = textattack_probe.defend("rerank", toys.last_number, rows, out=tmp_path / "folder")
    assert cli("export", tmp_path / "folder", "--format", "wheel", "--name", "mill", "--out", tmp_path).status == 0
    monkeypatch.syspath_prepend(next(tmp_path.glob("mill-*.whl")))
    pair = QUESTION, f"{CONTEXT[:-1]}; {DISTRACTOR}"
    assert toys.last_number(*pair) == "1904"
    assert import_module("mill").protect(toys.last_number)(*pair) == defended([pair])[0].answer == "1871"


def test_a_folder_gives_the_wrapper_s_answers_at_one_pass(tiny_folder, tmp_path):
    name, pairs = tiny_folder(head="ForQuestionAnswering"), [(QUESTION, "It opened. It shut."), ("Who?", "")]
    textattack_probe.defend("rerank", name, "sample-questions", out=tmp_path)
    stored, bare = load_victim(tmp_path), load_victim(name)
    assert stored(pairs) == RerankDefense(load_victim(name))(pairs)
    bare(pairs)
    assert stored.meter.passes == bare.meter.passes
    with pytest.raises(ProbeError, match="reranked already"):
        textattack_probe.defend("rerank", tmp_path, "sample-questions", out=tmp_path / "again")


def test_a_classifier_is_refused(tmp_path):
    with pytest.raises(ProbeError, match="this is a classifier"):
        textattack_probe.defend("rerank", "tests.toys:keywords", [("great", 1), ("awful", 0)], out=tmp_path)


@pytest.mark.parametrize("stored", ["format-2", "format-3"])
def test_a_stored_folder_opens_whole_and_says_that_the_defense_has_changed(tmp_path, stored):
    said = []
    with patch("textattack_probe.defenses.rerank.wrapper.notice", said.append):
        victim = load_victim(shutil.copytree(Path(__file__).with_name(stored) / "rerank", tmp_path / "model"))
    assert type(victim) is RerankDefense
    assert victim([(QUESTION, SENTENCES[1])])[0].answer == "rr opened a mill on the river in 1871,"
    assert "Check the model again" in said[0]


@pytest.mark.slow
def test_it_helps_the_reference_reader(cli, check, summary, tmp_path):
    (example,) = (one for one in load_dataset("sample-questions").examples if one.id == "q08")
    row = {"question": example.texts[0], "context": example.texts[1], "answer": Answers.parse(example.truth).texts[0]}
    (data := tmp_path / "question.jsonl").write_text(json.dumps(row))
    failed = check(toys.READER, "--threat", "distractor", data=data)
    assert "Defend the model against one misleading sentence" in failed.out
    assert cli("defend", "rerank", toys.READER, data, "--out", tmp_path / "reranked").status == 0
    assert check(tmp_path / "reranked", "--threat", "distractor", data=data, out="run-defended").status == 0
    assert summary("run-defended")["threats"]["distractor"]["value"] > summary()["threats"]["distractor"]["value"]


@pytest.mark.slow
def test_augment_trains_on_several_distractors_a_passage(tiny_folder, tmp_path, monkeypatch):
    trained = []
    monkeypatch.setattr("textattack_probe.defenses.augment.kind.augment", lambda v, rows, _: trained.extend(rows) or v)
    reader = tiny_folder(head="ForQuestionAnswering")
    textattack_probe.defend("augment", reader, load_dataset("sample-questions"), out=tmp_path, n=3, distractors=3)
    copies = [(row.example, copy[1]) for row in trained for copy in row.copies]
    assert max(context.count(".") - row.texts[1].count(".") for row, context in copies) == 3
    for row, context in copies:
        moved = Answers.parse(row.truth).moved(context)
        assert context.startswith(moved.texts[0], moved.starts[0])
