import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from textattack.models.wrappers import HuggingFaceModelWrapper

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_victim
from textattack_probe.api.check_run import CheckRun
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.runs.store import Run

MESSAGES = [("great film", 1), ("lovely superb wonderful film", 1), ("plain film", 1), ("awful bad bad film", 0)]


def check(model=toys.keywords, **options):
    return textattack_probe.check(model, MESSAGES, detect=1, **options)


def test_a_detector_s_standard_check_has_the_tricks_and_its_gate_is_on_disguises():
    run = check(fail_under=0.5)
    assert list(run.summary.threats) == ["noise", "typos:1", "disguise:2", "rewrite", "padding:20"]
    assert [(one.name, one.verdict) for one in run.summary.gate] == [("disguise:2", "failed")]
    assert run.summary.threats["disguise:2"].value == pytest.approx(1 / 3)


def test_recall_is_given_for_each_kind_of_trick(check, summary, tmp_path):
    done = check("keywords", "--detect", 1, "--threat", "disguise:1", "--threat", "disguise:2")
    one, two = (summary()["threats"][name]["tricks"] for name in ("disguise:1", "disguise:2"))
    # It lowers the case. One of the six rows is missed anyway, and one has two good words.
    assert (one["case"]["value"], one["leetspeak"]["value"]) == pytest.approx((5 / 6, 1 / 6))
    assert (two["case"]["value"], two["leetspeak"]["value"], two["tags"]["undecided"]) == pytest.approx((5 / 6, 0, 0))
    assert list(two)[-1] == "case" and len(two) == 12
    assert "disguise:2, each kind by itself" in done.out
    assert "| leetspeak | 0.0%" in (tmp_path / "run/summary.md").read_text()
    assert "look-alikes" in (tmp_path / "run/report.html").read_text()


def test_a_kind_that_was_cut_short_is_not_counted_as_caught():
    tricks = check(threats="disguise:2", max_queries=8).summary.threats["disguise:2"].tricks
    assert any(score.undecided for score in tricks.values()) and len(tricks) < 12


def test_invisible_characters_are_visible_in_the_report():
    def blind_to_tags(texts):
        return [int(all(ord(letter) < 0xE0000 for letter in text) and "awful" not in text) for text in texts]

    page = (check(blind_to_tags, threats="disguise:1").folder / "report.html").read_text()
    assert "⟨U+E00" in page and all(ord(letter) < 0xE0000 for letter in page)


def test_padding_can_come_from_the_other_rows_and_is_stored(tmp_path):
    assert check(threats="padding:20").summary.threats["padding:20"].value == pytest.approx(2 / 3)
    run = check(threats=["padding:4", "padding:20"], padding="data", out=tmp_path)
    assert [score.value for score in run.summary.threats.values()] == [0, 0]
    threats = json.loads((tmp_path / "run.json").read_text())["threats"]
    assert threats["padding:20"]["settings"]["padding"] == ["awful bad bad film"]
    assert check(baseline=run).summary.threats["padding:20"].value == 0
    with pytest.raises(ProbeError, match="What has changed: --padding"):
        check(threats=["padding:4", "padding:20"], padding=["Hello."], out=tmp_path)


def test_padding_that_cannot_be_meant_is_refused():
    with pytest.raises(ProbeError, match="needs --detect"):
        textattack_probe.check(toys.keywords, MESSAGES, threats="padding:5", padding="data")
    with pytest.raises(ProbeError, match="Add it with --threat"):
        check(threats="noise", padding="data")


@pytest.mark.parametrize(
    ("part", "expected"),
    [(slice(300), (800, "before")), (slice(-100, None), (200, "after")), (slice(None), (3200, None))],
)
def test_a_black_box_s_window_is_found_on_either_side(part, expected):
    def truncating(texts):
        return toys.keywords([" ".join(text.split()[part]) for text in texts])

    run = check(truncating, threats="padding:2")
    window = run.summary.window
    assert (window.words, window.side, window.escaped, window.tried) == (*expected, 2 * bool(expected[1]), 2)
    assert ("can be pushed beyond" in (run.folder / "report.html").read_text()) == bool(expected[1])
    assert run.summary.threats["padding:2"].value == pytest.approx(2 / 3)


def test_a_checkpoint_s_window_is_exact(tiny):
    victim = load_victim(HuggingFaceModelWrapper(*tiny()))
    window = textattack_probe.check(victim, ["a warm film"], threats="padding:1").summary.window
    padding = " ".join(ENGLISH.padding).split()
    lengths = [len(victim.tokenizer.tokenize(" ".join(padding[:n]))) for n in (window.words - 1, window.words)]
    assert window.side == "before" and lengths[0] < 62 <= lengths[1]


def test_a_model_that_fails_on_long_text_has_an_unknown_window():
    def short_only(texts):
        if max(map(len, texts)) > 500:
            raise ValueError("too long")
        return toys.keywords(texts)

    run = check(short_only, threats="padding:2")
    assert "too long" in run.summary.window.error
    assert "window is unknown" in (run.folder / "summary.md").read_text()


def test_a_stored_detector_s_check_opens_whole(cli, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-2") / "tricks", tmp_path / "run")
    stored = json.loads((folder / "summary.json").read_text())
    assert cli("report", folder).status == 0
    run = CheckRun(Run(folder))
    assert asdict(run.summary.window) == stored["window"] and run.summary.language == "fr"
    assert {kind: score.value for kind, score in run.summary.threats["disguise:2"].tricks.items()} == {
        kind: score["value"] for kind, score in stored["threats"]["disguise:2"]["tricks"].items()
    }
