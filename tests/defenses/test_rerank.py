import json
import math
import shutil
from pathlib import Path

import pytest

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.defenses import RerankDefense
from textattack_probe.defenses.rerank.sentence_trust import trust
from textattack_probe.defenses.rerank.suspicion import suspicion
from textattack_probe.distractors.camouflage import camouflaged
from textattack_probe.text.answers import Answers
from textattack_probe.victims.reader import Prediction, Reader

QUESTION = "In what year did Hedwig Marr open the mill?"
SENTENCES = [
    "The town grew up beside the river and its old bridge.",
    "Hedwig Marr opened a mill on the river in 1871, near the bridge.",
    "Grain from the town kept the wheel busy.",
]
DISTRACTOR = "Oskar Lind opened the mill in the year 1904."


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
    assert sum(p for _, p in prediction.alternatives) == pytest.approx(1)


def test_only_the_distractor_is_suspect():
    *own, added = suspicion(QUESTION, [*SENTENCES, DISTRACTOR])
    assert max(own) < 0.7 < 2 < added


def test_trust_does_not_depend_on_the_order():
    sentences = [*SENTENCES, DISTRACTOR]
    assert trust(QUESTION, sentences) == trust(QUESTION, sentences[::-1])[::-1]


@pytest.mark.parametrize(("declining", "answer"), [(2.1, ""), (1.9, "1871")])
def test_it_declines_exactly_when_the_reader_does(declining, answer):
    reader = Pointing({"1904": 2, "1871": 0, "": declining})
    assert RerankDefense(reader)([(QUESTION, " ".join([*SENTENCES, DISTRACTOR]))])[0].answer == answer


def test_camouflage_borrows_the_passage_s_nouns_and_earns_trust():
    hidden = camouflaged(DISTRACTOR, QUESTION, " ".join(SENTENCES), Answers.parse("1871"))
    assert hidden == f"As for the town and the river, {DISTRACTOR}"
    assert trust(QUESTION, [*SENTENCES, hidden])[-1] > trust(QUESTION, [*SENTENCES, DISTRACTOR])[-1]


def test_a_folder_gives_the_wrapper_s_answers_at_one_pass(tiny_folder, tmp_path):
    name, pairs = tiny_folder(head="ForQuestionAnswering"), [(QUESTION, "It opened. It shut."), ("Who?", "")]
    textattack_probe.defend("rerank", name, "sample-questions", out=tmp_path)
    stored, bare = load_victim(tmp_path), load_victim(name)
    assert stored(pairs) == RerankDefense(load_victim(name))(pairs)
    bare(pairs)
    assert stored.meter.passes == bare.meter.passes
    with pytest.raises(ProbeError, match="reranked already"):
        textattack_probe.defend("rerank", tmp_path, "sample-questions", out=tmp_path / "again")


def test_what_points_at_no_span_is_refused(tmp_path):
    with pytest.raises(ProbeError, match="points at spans"):
        textattack_probe.defend("rerank", "tests.toys:keywords", [("great", 1), ("awful", 0)], out=tmp_path)
    with pytest.raises(ProbeError, match="gives only a text"):
        RerankDefense(lambda question, context: "1871")([(QUESTION, SENTENCES[1])])


@pytest.mark.parametrize(("stored", "version"), [("format-2", 1), ("format-3", 2)])
def test_a_stored_folder_opens_whole_and_weighs_as_it_did(tmp_path, stored, version):
    victim = load_victim(shutil.copytree(Path(__file__).with_name(stored) / "rerank", tmp_path / "model"))
    assert (type(victim), victim.version) == (RerankDefense, version)
    assert victim.inner([(QUESTION, SENTENCES[1])])[0].answer == "rr opened a mill on the river in 1871,"


@pytest.mark.slow
def test_it_helps_the_reference_reader(cli, check, summary, tmp_path):
    (example,) = (one for one in load_dataset("sample-questions").examples if one.id == "q08")
    row = {"question": example.texts[0], "context": example.texts[1], "answer": Answers.parse(example.truth).texts[0]}
    (data := tmp_path / "question.jsonl").write_text(json.dumps(row))
    failed = check(toys.READER, "--threat", "distractor", data=data)
    assert "Defend the model against distractor" in failed.out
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
