"""Checks that do less work or more: `--effort`, `--stop-early`, and a check that is finished already."""

import random
import subprocess
import sys
import zlib

import pytest

import textattack_probe
from tests import toys
from textattack_probe import ProbeError
from textattack_probe.metrics.sequential import early_verdict
from textattack_probe.search_methods.reach import is_out_of_reach
from textattack_probe.victims import TransformerClassifier

LONG = "the quiet opening gives way to a longer middle where anyone could follow along"


def needle(texts):
    """Falls to one typo among thousands, and gives no sign of it."""
    chances = [0.9 if "anyvone" in text else 0.3 + zlib.crc32(text.encode()) % 10**6 / 10**8 for text in texts]
    return [[chance, 1 - chance] for chance in chances]


def one_typo(model, rows, **options):
    return textattack_probe.check(model, rows, threats="typos:1", multi_label=False, **options)


def test_thorough_finds_what_the_standard_search_misses():
    runs = [one_typo(needle, [(LONG, 1)], effort=effort) for effort in ("quick", None, "thorough")]
    quick, standard, thorough = (run.results()[0] for run in runs)
    assert [one.state for one in (quick, standard, thorough)] == ["held", "held", "broken"]
    assert 3 * quick.queries < standard.queries
    assert "anyvone" in thorough.perturbed["text"]
    assert any("--effort quick" in warning for warning in runs[0].summary.warnings)


def test_thorough_certifies_an_undefended_model():
    score = one_typo(toys.keywords, [("awful", 0), ("great", 1)], effort="thorough").summary.threats["typos:1"]
    assert (score.certified, score.broken) == (1, 1)


def test_the_report_says_what_the_search_may_have_missed():
    rows = [("awful", 0), ("great", 1)]
    standard, thorough = (one_typo(toys.keywords, rows, effort=effort).folder for effort in (None, "thorough"))
    for name in ("report.html", "summary.md"):
        assert "of the 1 that held" in (standard / name).read_text()
        assert "that held here" not in (thorough / name).read_text()


@pytest.mark.parametrize(
    ("start", "scores", "stops"),
    [
        (1e-4, [1e-4 + n / 1e9 for n in range(21)], True),
        (1e-4, [1e-4 + n / 1e9 for n in range(19)], False),
        (1e-4, [0.4 + n / 1e9 for n in range(99)], False),  # The margin is nearly gone.
        (1e-4, [1e-4] * 99, False),  # The model ignores the edits.
        (1e-4, [1e-4 - n / 1e9 for n in range(99)], False),  # The search is misled.
        (0.0, [n / 1e40 for n in range(99)], False),  # Its scores are saturated.
    ],
)
def test_a_search_stops_only_where_it_sees_that_it_is_far(start, scores, stops):
    assert is_out_of_reach(start, scores, 100) is stops


def test_a_text_out_of_reach_costs_less_but_not_behind_a_defense(tiny, tmp_path):
    model, tokenizer = tiny()
    model.classifier.bias.data[1] += 20
    bare = TransformerClassifier(model, tokenizer)
    defended = textattack_probe.defend("explicit", bare, [(LONG, 1), ("a cold film", 0)], out=tmp_path)
    cheap, full = (one_typo(victim, [(LONG, 1)]).results()[0] for victim in (bare, defended))
    assert (cheap.state, cheap.attack, full.state, full.attack) == ("held", "gradient", "held", "black-box")
    assert cheap.passes < 100


def test_scores_of_different_efforts_are_not_mixed(check, tmp_path):
    check("keywords", "--effort", "quick")
    assert "What has changed: --effort" in " ".join(check("keywords").err.split())
    assert check("keywords", "--baseline", tmp_path / "run", out="same").status == 0
    refused = check("keywords", "--baseline", tmp_path / "run", "--effort", "standard", out="other")
    assert "differs in --effort (it was quick, and is now standard)" in " ".join(refused.err.split())


ROWS = [(f"great film {number}", 1) for number in range(40)] + [(f"awful film {number}", 0) for number in range(40)]


@pytest.mark.parametrize(("least", "verdict"), [(0.9, "failed"), (0.1, "passed")])
def test_a_clear_gate_stops_early_and_can_be_finished(tmp_path, least, verdict):
    options = {"fail_under": least, "out": tmp_path, "effort": "quick"}
    early = one_typo(toys.keywords, ROWS, stop_early=True, **options).summary
    assert (early.verdict, early.complete) == (verdict, False)
    assert early.examples <= 30
    assert f"first {early.examples} of 80 examples, which decide it" in early.gate[0].message
    assert one_typo(toys.keywords, ROWS, stop_early=True, **options).summary.examples == early.examples
    whole = one_typo(toys.keywords, ROWS, **options).summary
    assert (whole.verdict, whole.examples, whole.threats["typos:1"].value) == (verdict, 80, 0.5)


def test_stopping_early_needs_a_threshold():
    with pytest.raises(ProbeError, match="--stop-early needs --fail-under"):
        one_typo(toys.keywords, ROWS, stop_early=True)


def test_undecided_examples_decide_nothing():
    assert early_verdict([(0, 1)] * 100, 200, 0.5) is None
    assert early_verdict([(1, 1)] * 10, 200, 0.5) == "passed"


@pytest.mark.parametrize(("right", "wrong_verdict"), [(49, "passed"), (50, "failed")])
def test_a_score_on_the_threshold_seldom_gets_the_wrong_verdict(right, wrong_verdict):
    generator, ranges, wrong = random.Random(0), [(1, 1)] * right + [(0, 0)] * (100 - right), 0
    for _ in range(300):
        generator.shuffle(ranges)
        wrong += any(early_verdict(ranges[:seen], 100, 0.5) == wrong_verdict for seen in range(10, 100, 10))
    assert wrong <= 15


def test_a_finished_check_loads_no_model_until_a_file_changes(cli, tiny_folder, reviews, tmp_path):
    command = ["check", tiny_folder(), reviews, "--threat", "noise", "--fail-under", "1", "--out", tmp_path / "run"]
    first = cli(*command)
    script = "import sys\nfrom textattack_probe.cli import main\ntry: main()\n"
    script += "finally: print({'torch', 'textattack'} & set(sys.modules))"
    again = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True, check=False)
    assert (again.returncode, again.stdout.split()) == (first.status, [*first.out.split(), "set()"])
    reviews.write_text(reviews.read_text().replace("great", "grand"))
    assert "What has changed: the data" in " ".join(cli(*command).err.split())
