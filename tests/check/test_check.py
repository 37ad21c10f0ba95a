"""`check` on models whose answers can be worked out by hand."""

import json
import shutil
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import datasets
import pandas
import pytest

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.defenses import ExplicitDefense
from textattack_probe.threats import threat_named

TYPOS = ["--threat", "typos:2", "--threat", "typos:1"]
PAIRS = [("a great film", 1), ("an awful film", 0), ("great and lovely", 1)]


def test_figures_worked_out_by_hand(check, summary, tmp_path, stored):
    """Of five good texts, four hang on one word and one on two. The four bad ones cannot be made good."""
    done = check("keywords", *TYPOS)
    threats = summary()["threats"]
    assert (done.status, summary()["verdict"], summary()["clean"]["value"]) == (0, None, 0.9)
    assert {name: (one["value"], one["broken"], one["held"], one["undecided"]) for name, one in threats.items()} == {
        "typos:1": (0.5, 5, 5, 0),
        "typos:2": (0.4, 6, 4, 0),
    }
    assert done.out.startswith("Two typos change the answer for 5 of 9 texts.")
    rows = stored(tmp_path / "run")
    assert Counter(row["state"] for row in rows) == {"broken": 11, "held": 9}
    for row in (row for row in rows if row["status"] == "succeeded"):
        assert threat_named(row["threat"], "classification").admits(row["original"], row["perturbed"])
        assert toys.numbers_only([row["perturbed"]["text"]]) == [0]


def test_two_typos_start_from_what_one_left(check, tmp_path, stored):
    check("keywords", *TYPOS)
    rows = {(row["id"], row["threat"]): row for row in stored(tmp_path / "run")}
    assert (rows["0", "typos:2"]["perturbed"], rows["0", "typos:2"]["passes"]) == (rows["0", "typos:1"]["perturbed"], 0)
    one = threat_named("typos:1", "classification")
    assert one.admits(rows["8", "typos:1"]["closest"], rows["8", "typos:2"]["perturbed"])
    check("keywords", "--threat", "typos:2", out="alone")
    assert [row["perturbed"] for row in stored(tmp_path / "alone")] == [
        row["perturbed"] for (_, threat), row in rows.items() if threat == "typos:2"
    ]


def test_two_typos_are_found_where_neither_shows_alone():
    run = textattack_probe.check(toys.numbers_only, PAIRS[2:], threats=["typos:1", "typos:2"])
    assert [score.value for score in run.summary.threats.values()] == [1, 0]
    assert any("labels without scores" in warning for warning in run.summary.warnings)


def test_the_score_ranks_a_forgiving_model_above_a_brittle_one():
    scores = [textattack_probe.check(model, PAIRS, threats="typos:1") for model in (toys.keywords, toys.forgiving)]
    assert [run.summary.threats["typos:1"].value for run in scores] == pytest.approx([2 / 3, 1])


def test_noise_is_a_mean_over_everyday_changes():
    def shouting_fools(texts):
        return [[0.9, 0.1] if text.isupper() else [0.1, 0.9] for text in texts]

    run = textattack_probe.check(shouting_fools, [("Such a lovely, warm little film.", 1)] * 1, threats="noise", seed=1)
    (result,) = run.results()
    shouted = sum(variant["perturbed"]["text"].isupper() for variant in result.variants)
    assert (len(result.variants), shouted, run.summary.threats["noise"].value) == (8, 1, 7 / 8)


def test_a_corrector_cannot_win_by_swallowing_queries():
    """Nearly every typo is undone, so the few that get through lie far beyond 300 queries."""
    text = "the long and otherwise forgettable evening ended with something wonderful happening between everybody"
    defense = ExplicitDefense(load_victim(toys.keywords, labels=["0", "1"]), [text])
    run = textattack_probe.check(defense, [(text, 1)], threats="typos:1")
    (result,) = run.results()
    assert result.state == "broken"
    assert result.passes < result.queries
    assert run.summary.defense["typos:1"].undefended.value == 0
    assert type(defense.inner).__name__ == "CallableClassifier"


def test_misleading_gradients_are_reported(tiny, monkeypatch):
    from textattack_probe.search_methods import MinEditSearch

    monkeypatch.setattr(MinEditSearch, "_step", lambda *_: None)
    texts = [example.texts[0][:25] for example in load_dataset("sample-reviews").examples[:12]]
    summary = textattack_probe.check(tiny(), texts, threats="typos:1").summary
    assert list(summary.threats["typos:1"].broken_by) == ["black-box"]
    assert any("The gradients mislead" in warning for warning in summary.warnings)


def test_right_abstained_and_wrong_are_apart():
    def declines_typos(texts):
        known = {"great", "lovely", "and", "a", "an", "film", "awful"}
        careless = [not set(text.split()) <= known and "lovely" in text for text in texts]
        return [[0, 0, 1] if doubt else [*row, 0] for doubt, row in zip(careless, toys.keywords(texts), strict=True)]

    run = textattack_probe.check(declines_typos, PAIRS, threats="typos:1", labels=["0", "1", "ABSTAIN"])
    score = run.summary.threats["typos:1"]
    assert [score.value, score.abstained.value, score.wrong.value] == pytest.approx([1 / 3] * 3)
    assert sum(result.status == "succeeded" for result in run.results()) == 1


@pytest.mark.parametrize(
    "convert",
    [
        list,
        lambda pairs: pandas.DataFrame(pairs, columns=["review", "sentiment"]),
        lambda pairs: datasets.Dataset.from_list([{"text": text, "label": label} for text, label in pairs]),
        lambda pairs: [{"text": text, "label": label} for text, label in pairs],
        load_dataset,
    ],
)
def test_data_from_memory(convert, tmp_path):
    run = textattack_probe.check(toys.keywords, convert(PAIRS), threats=["typos:1"], out=tmp_path / "run")
    assert {result.original["text"]: result.state for result in run.results()} == {
        "a great film": "broken",
        "an awful film": "held",
        "great and lovely": "held",
    }
    assert json.loads(json.dumps(asdict(run.summary))) == json.loads((run.folder / "summary.json").read_text())
    assert run.summary["threats"]["typos:1"]["value"] == pytest.approx(2 / 3)
    assert "One typo changes the answer for 1 of 3 texts" in run._repr_html_()
    assert "textattack_probe.defend(&amp;#39;auto&amp;#39;, model, data" in run._repr_html_()


def test_a_network_from_memory_scores_as_its_folder_does(tiny, tiny_folder):
    model, tokenizer = tiny()
    for part in (model, tokenizer):
        part.save_pretrained(folder := tiny_folder())
    runs = [textattack_probe.check(one, PAIRS, threats="noise") for one in ((model, tokenizer), folder)]
    assert runs[0].summary.threats == runs[1].summary.threats
    with pytest.raises(ProbeError, match=r"Give the pair \(model, tokenizer\)"):
        textattack_probe.check(model, PAIRS)


def test_without_labels_the_score_is_stability(check, summary, reviews, tmp_path):
    texts = [line.split(",")[0] for line in reviews.read_text().splitlines()[1:]]
    (lines := tmp_path / "texts.txt").write_text("\n".join(texts))
    for out, data, options in [("a", lines, []), ("b", reviews, ["--unlabelled"])]:
        done = check("keywords", *options, data=data, out=out)
        assert (summary(out)["score"], summary(out)["clean"]) == ("Stability", None)
        assert summary(out)["threats"]["typos:1"]["value"] == 0.6
        assert "how often the prediction stays the same" in done.out
        assert "ccuracy" not in done.out + (tmp_path / out / "report.html").read_text()


def test_a_stratified_sample_has_every_class_in_its_share():
    data = [(f"film {n}", 0) for n in range(80)] + [(f"play {n}", 1) for n in range(19)] + [("book", 2)]
    run = textattack_probe.check(toys.three_classes, data, threats="noise", n=11, stratify=True)
    assert Counter(result.truth for result in run.results()) == {0: 8, 1: 2, 2: 1}
    with pytest.raises(ProbeError, match="each of the 3 classes"):
        textattack_probe.check(toys.three_classes, data, n=2, stratify=True)


@pytest.mark.parametrize("kept", [0, 3, 8])
@pytest.mark.slow
def test_a_check_resumes_to_the_same_results(check, tmp_path, stored, kept):
    check("keywords", *TYPOS, "--threat", "noise", "-n", 5)
    whole, path = stored(tmp_path / "run"), tmp_path / "run/results.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:kept]) + '{"id": "torn')
    check("keywords", *TYPOS, "--threat", "noise", "-n", 5)
    assert stored(tmp_path / "run") == whole


def test_another_check_or_an_audit_in_the_folder_is_refused(check, audit):
    check("keywords", "--threat", "noise")
    for reason, done in {
        "the threats": check("keywords"),
        "whether the labels": check("keywords", "--threat", "noise", "--unlabelled"),
        "the command": audit("keywords"),
    }.items():
        assert (done.status, f"What has changed: {reason}" in done.err) == (2, True), done.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--threat", "typos"], "needs a number"),
        (["--threat", "distractor"], "no threat 'distractor' for classification"),
        (["--fail-under", "words:2=0.5"], "which this check does not score"),
        (["--fail-under", "typos:1=high"], "must be a share"),
        (["--unlabelled", "--stratify"], "needs labelled data"),
        (["--max-seconds", 0], "above 0"),
        (["--baseline", "nowhere"], "has no run.json"),
    ],
)
def test_bad_input_leaves_no_run(check, tmp_path, options, message):
    done = check("keywords", *options)
    assert (done.status, message in done.err, (tmp_path / "run").exists()) == (2, True, False), done.err


def test_a_defended_folder_is_checked_beside_its_undefended_model(check, summary, reviews, tmp_path):
    defended = textattack_probe.defend("explicit", toys.keywords, load_dataset(reviews), out=tmp_path / "defended")
    assert defended.correct("a wodnerful film") == "a wonderful film"
    done = check(tmp_path / "defended", "-n", 4, "--trust-code")
    assert summary()["defense"]["typos:1"]["undefended"]["count"] == 4
    assert "The defense made no clear difference" in done.out
    assert textattack_probe.check(defended, reviews, n=4, threats="typos:1", out=tmp_path / "run").summary.defense
    with pytest.raises(ProbeError, match="cannot be imported"):
        textattack_probe.defend("explicit", lambda texts: toys.keywords(texts), reviews, out=tmp_path / "other")
    assert not (tmp_path / "other").exists()


def test_defending_a_model_in_memory_leaves_its_weights_alone(tiny, tmp_path):
    victim, texts = load_victim(tiny()), ["a wodnerful film"]
    before = victim(texts)
    options = {"attack": "probe-char^max_candidates=4", "n": 16, "learning_rate": 1e-2, "out": tmp_path / "out"}
    defended = textattack_probe.defend("augment", victim, "sample-reviews", **options)
    assert victim(texts).equal(before)
    assert not defended(texts).allclose(before)
    assert load_victim(tmp_path / "out")(texts).allclose(defended(texts))


def test_transfer_and_export(check, cli, tmp_path):
    check("keywords", *TYPOS, "--threat", "noise")
    out = cli("transfer", tmp_path / "run", "--model", "tests.toys:keywords", "--model", "tests.toys:forgiving").out
    rows = {
        line.split()[1]: [cell for cell in line.split() if "%" in cell] for line in out.splitlines() if "run: " in line
    }
    assert rows["typos:1"] == ["50.0%", "50.0%", "90.0%"]
    assert rows["noise"][0] == rows["noise"][1]
    cli("export", tmp_path / "run", "--format", "jsonl", "--successes-only")
    exported = [json.loads(line) for line in (tmp_path / "run/adversarial.jsonl").read_text().splitlines()]
    assert Counter(row["threat"] for row in exported if row["threat"] != "noise") == {"typos:1": 4, "typos:2": 5}
    assert toys.numbers_only([row["text"] for row in exported]) == [0] * len(exported)


QUESTION = {"question": "When did Ada move to Paris?", "context": "Ada moved to Paris in 1850.", "answers": ["1850"]}


def test_a_reader_under_word_salad(cli, tmp_path):
    run = textattack_probe.check(toys.last_number, [QUESTION], threats=["noise", "word-salad"])
    assert [score.value for score in run.summary.threats.values()] == [1, 0]
    assert repr(run).endswith("A salad of ten words changes the answer for every question>")
    assert "Wrote 1 adversarial" in cli("export", run.folder, "--format", "squad").out


@pytest.mark.slow
def test_a_question_without_a_distractor_keeps_its_score_but_passes_no_gate():
    run = textattack_probe.check(toys.last_number, [QUESTION, QUESTION | {"question": "?"}], fail_under=0.4)
    score = run.summary.threats["distractor"]
    assert (score.value, score.undecided, score.coverage.value, run.verdict) == (0.5, 0, 0.5, "passed")
    assert (
        textattack_probe.check(toys.last_number, [QUESTION | {"question": "?"}], fail_under=0.4).verdict
        == "inconclusive"
    )


@pytest.mark.slow
def test_the_standard_check_of_the_reference_classifier():
    run = textattack_probe.check(toys.CLASSIFIER, [("a weird , arresting little ride .", 1)])
    assert list(run.summary.threats) == ["noise", "typos:1", "typos:2", "rephrase"]
    assert run.summary.threats["typos:1"].broken_by == {"gradient": 1}
    assert (run.summary.threats["rephrase"].undecided, run.summary.errors) == (0, 0)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("defended", "Gate failed"), ("unlabelled-reader", "Stability"), ("served-reader", "Answer rate")],
)
def test_checks_stored_in_format_2_still_open(cli, tmp_path, name, verdict):
    """These folders were written by release 0.2.0 and must never be regenerated."""
    run = shutil.copytree(Path(__file__).with_name("format-2") / name, tmp_path / name)
    out = cli("report", run).out
    assert verdict in out
    for threat, score in json.loads((run / "summary.json").read_text())["threats"].items():
        assert f"{threat} {score['value']:.1%}" in " ".join(out.split())
    assert cli("export", run, "--format", "csv").status == 0
