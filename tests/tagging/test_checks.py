"""Taggers from end to end, on toys whose answers can be worked out by hand."""

import json
import re
from types import SimpleNamespace

import pytest
import transformers

from tests import servers
from textattack_probe import ProbeError, check, load_dataset, load_victim
from textattack_probe.tasks.tagging.entities import Entities

KNOWN = {"Ada": "PER", "Omar": "PER", "Bern": "LOC"}
GOLD = {**KNOWN, "Zed": "PER"}
TEXTS = ["Then Ada met Omar and Zed in Bern", "we saw Ada today", "we saw Zed today", "we saw nobody", "Bern is old"]


def spans_in(text, names):
    found = (word for word in re.finditer(r"\w+", text) if word[0] in names)
    return [{"start": word.start(), "end": word.end(), "label": names[word[0]]} for word in found]


def listed(text):
    """Knows three names, letter for letter."""
    return spans_in(text, KNOWN)


def capitalised(texts):
    return [[(*word.span(), "PERSON") for word in re.finditer(r"[A-Z]\w+", text)] for text in texts]


ROWS = [{"text": text, "spans": spans_in(text, GOLD)} for text in TEXTS]


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    return path


def test_recall_is_over_entities_and_every_threat_has_its_hand_worked_score(cli, data, tmp_path, summary):
    command = "check", f"{__file__}:listed", data, "--out", tmp_path / "run", "--language", "en", "--fail-under", 0.5
    assert cli(*command).status == 1
    found = summary()
    assert (found["examples"], found["clean"]["value"]) == (4, pytest.approx(5 / 7))
    # One typo hides one name of each text.
    assert found["threats"]["typos:1"]["value"] == pytest.approx(2 / 7)
    assert found["threats"]["noise"]["tricks"]["lower-case"]["upper"] == 0
    assert found["threats"]["names"]["tricks"]["Japan"]["upper"] == 0
    assert (found["false_alarms"]["value"], found["false_alarms"]["count"]) == (0, 1)
    assert found["figures"]["Recall of PER"]["clean"]["value"] == pytest.approx(3 / 5)
    # Four texts of such unequal weight say less than four would of equal weight.
    assert found["clean"]["high"] - found["clean"]["low"] > 0.7
    page = (tmp_path / "run/report.html").read_text()
    assert all(words in page for words in ("hides an entity in", "Names from Japan", "to whole words"))
    assert cli("export", tmp_path / "run", "--format", "csv").status == 0
    exported = load_dataset(tmp_path / "run/adversarial.csv").examples
    assert {len(example.truth.spans) for example in exported} == {1, 4}
    lines = (results := tmp_path / "run/results.jsonl").read_text().splitlines(keepends=True)
    results.write_text("".join(lines[:5]))
    assert "Resuming" in cli(*command).err
    assert summary()["threats"] == found["threats"]
    assert "71.4%" in cli("transfer", tmp_path / "run", "--model", f"{__file__}:listed").out.split("clean")[1][20:]


def test_detect_keeps_one_type_on_both_sides():
    summary = check(listed, ROWS, detect="person", threats="noise", language="en").summary
    assert (summary.examples, summary.clean.value) == (3, pytest.approx(3 / 5))
    assert (summary.false_alarms.value, summary.false_alarms.count) == (0, 2)


def test_a_baseline_fails_a_tagger_that_has_lost_names(tmp_path):
    rows = [{"text": (text := f"Ada has {n} cats"), "spans": spans_in(text, GOLD)} for n in range(8)]
    check(listed, rows, threats="typos:1", effort="quick", language="en", detect="PER", out=tmp_path / "old")
    assert check(listed, rows, baseline=tmp_path / "old").verdict == "passed"
    assert check(lambda text: [(0, 2, "PER")], rows, baseline=tmp_path / "old").verdict == "failed"


def test_a_tagger_that_marks_everything_does_not_pass():
    rows = load_dataset("sample-entities")
    run = check(lambda text: [(0, len(text), "PER")], rows, detect="PER", n=6, threats="noise", fail_under=0.5)
    assert (run.summary.clean.value, run.summary.false_alarms.value, run.verdict) == (1, 1, "failed")


def test_types_that_match_nothing_are_missed_and_named():
    summary = check(capitalised, ROWS, threats="noise", language="en").summary
    assert summary.clean.value == pytest.approx(5 / 7)
    assert any("that matches LOC, which are 29%" in warning for warning in summary.warnings)
    rows = [{"text": "we saw Ada", "spans": [(7, 10, "student")]}]
    with pytest.raises(ProbeError, match="--labels student=PERSON"):
        check(capitalised, rows)
    assert check(capitalised, rows, labels="student=PERSON", threats="noise", language="en").summary.clean.value == 1


def test_unlabelled_texts_are_held_to_the_tagger_s_own_spans():
    summary = check(listed, TEXTS, task="tagging", threats="typos:1", language="en").summary
    assert (summary.examples, summary.threats["typos:1"].value) == (3, pytest.approx(2 / 5))
    with pytest.raises(ProbeError, match="--task tagging"):
        check(lambda texts: list(map(listed, texts)), TEXTS[:2], language="en")


def test_a_space_may_split_a_number_that_is_the_entity():
    def phones(text):
        return [(*found.span(), "PHONE_NUMBER") for found in re.finditer(r"\d{7}", text)]

    rows = [{"text": "please ring 5550123 today", "spans": [(12, 19, "phone")]}]
    threats = check(phones, rows, threats=["typos:1", "names"], language="en").summary.threats
    assert (threats["typos:1"].upper, threats["names"].value, threats["names"].coverage.value) == (0, 1, 0)


def test_spacy_s_and_presidio_s_answers_are_read():
    ada = SimpleNamespace(start=2, end=3, start_char=7, end_char=10, label=380, label_="PERSON", text="Ada")
    result = SimpleNamespace(entity_type="PERSON", start=7, end=10, score=0.85)
    for function in (lambda text: SimpleNamespace(ents=(ada,), spans={}) if text.strip() else 0, lambda text: [result]):
        assert load_victim(function, task="tagging")(["we saw Ada"])[0].entities == "Ada (PERSON)"


@pytest.mark.parametrize(
    ("reply", "body"),
    [
        (lambda body: list(map(listed, body["inputs"])), None),
        (lambda body: [{"entities": listed(text)} for text in body["inputs"]], None),
        (lambda body: listed(body["text"]), '{"text": "{text}"}'),
        (lambda body: {"entities": listed(body["text"])}, '{"text": "{text}"}'),
    ],
)
def test_an_endpoint_with_no_span_one_or_several(reply, body):
    with servers.serving(lambda request: reply(request.body)) as server:
        victim = load_victim(server.url, task="tagging", body=body)
        assert [len(victim([text])[0].entities.spans) for text in TEXTS] == [3, 1, 0, 0, 1]
        assert [len(answer.entities.spans) for answer in victim(TEXTS[:2])] == [3, 1]


@pytest.mark.parametrize("kind", ["wordpiece", "bpe"])
def test_a_checkpoint_marks_what_its_pipeline_does_and_nothing_beyond_its_window(tiny, kind):
    pair = tiny(kind, head="ForTokenClassification", labels=("O", "B-PER", "I-PER", "B-LOC"), window=24)
    texts = ["Ada watched a wonderful film in Bern.", "a dull film " * 20]
    ours, pipeline = load_victim(pair), transformers.pipeline("ner", model=pair[0], tokenizer=pair[1])
    for victim in (ours, load_victim(pipeline)):
        for text, answer in zip(texts, victim(texts), strict=True):
            marked = {(at, one.label) for one in answer.entities.spans for at in range(one.start, one.end)}
            own = {(at, one["entity"][2:]) for one in pipeline(text) for at in range(one["start"], one["end"])}
            assert (
                {one for one in marked if text[one[0]] != " "} == {one for one in own if text[one[0]] != " "} != set()
            )
        assert [bool(victim.unseen({"text": text})) for text in texts[1:]] == [True]
    assert max(span.end for span in Entities.parse(ours(texts)[1].entities).spans) < len(texts[1]) / 2


@pytest.mark.parametrize(
    ("recipe", "left"), [("tagger-typo", "28.57%"), ("tagger-case", "0.00%"), ("tagger-names", "0.00%")]
)
def test_the_recipes_run_under_the_stock_command(stock, data, tmp_path, recipe, left):
    (model := tmp_path / "model.py").write_text(
        f"from textattack_probe import load_victim\nmodel = load_victim({__file__ + ':listed'!r}, task='tagging')"
    )
    options = "--model-from-file", model, "--dataset-from-file", data, "-n", 5, "--log-to-csv", tmp_path / "log.csv"
    done = stock("attack", "--recipe", recipe, *options)
    assert re.search(rf"(?s)Original recall: +\| 71.43%.*Recall under attack: +\| {left}", done.out), done.out


def test_an_audit_and_a_threat_of_one_s_own(cli, data, tmp_path, summary):
    assert cli("audit", f"{__file__}:listed", data, "--out", tmp_path / "run").status == 0
    assert summary()["attacks"]["tagger-typo"]["worst_case"]["value"] == pytest.approx(2 / 7)

    def greet(text):
        return [f"Hello there. {text}"]

    assert check(listed, ROWS, threats=greet).summary.threats["greet"].value == pytest.approx(5 / 7)


def test_no_defense_is_offered(cli, data, tmp_path):
    for kind in ("restore", "normalize", "augment", "rerank"):
        done = cli("defend", kind, f"{__file__}:listed", data, "--out", tmp_path / kind)
        assert (done.status, "tagger" in done.err) == (2, True), done.err


def test_a_typo_in_a_cue_far_from_the_entity_is_found():
    def after_cue(text):
        return [(len(text) - 8, len(text), "PER")] if "patient" in text else []

    text = "The patient who came into our small clinic on a cold and very windy morning is Ada"
    run = check(after_cue, [{"text": text, "spans": spans_in(text, KNOWN)}], threats="typos:1", language="en")
    assert (run.summary.clean.value, run.summary.threats["typos:1"].value) == (1, 0)


def test_marking_the_whole_text_when_in_doubt_finds_nothing():
    text = "we saw doctor Ada at the station"
    rows = [{"text": text, "spans": spans_in(text, KNOWN)}]
    run = check(lambda text: listed(text) or [(0, len(text), "PER")], rows, language="en")
    assert [run.summary.clean.value, *(run.summary.threats[name].upper for name in ("typos:1", "names"))] == [1, 0, 0]
