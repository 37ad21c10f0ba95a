import pytest

from tests import toys
from textattack_probe import load_dataset
from textattack_probe.attack_recipes import ProbeExhaustive
from textattack_probe.defenses import ExplicitDefense
from textattack_probe.victims import TransformerClassifier

ALPHABET = "aE z"
OPTIONS = {"kinds": ["swap", "delete", "insert", "substitute"], "alphabet": ALPHABET}


def naive(text):
    cuts = [(text[:at], text[at:]) for at in range(len(text) + 1)]
    typos = {left + new + right[skip:] for left, right in cuts for new in ALPHABET for skip in (0, 1)}
    typos |= {left + right[1:] for left, right in cuts} | {a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1}
    return typos - {text}


@pytest.mark.parametrize("text", ["bad", " (a) don’t,  1,000! ", "x <SPLIT> y"])
def test_every_typo_is_tried_once(text):
    seen = []
    attack = ProbeExhaustive.build(lambda texts: seen.extend(texts) or [0] * len(texts), ranking="random", **OPTIONS)
    assert attack.attack(text, 0).search.certified
    # The original is asked again, to see that the model is deterministic.
    assert sorted(typo for typo in seen if typo != text) == sorted(naive(text))


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "defended"])
def test_the_verdict_equals_naive_enumeration_at_fewer_passes(tiny, kind):
    victim = TransformerClassifier(*tiny("bpe" if kind == "bpe" else "wordpiece"))
    victim = ExplicitDefense(victim) if kind == "defended" else victim
    for example in load_dataset("sample-reviews").examples[:5]:
        text = example.texts[0][:24]
        label = int(victim([text]).argmax())
        result = ProbeExhaustive.build(victim, **OPTIONS).attack(text, label)
        holds = bool((victim(sorted(naive(text))).argmax(1) == label).all())
        assert (result.search.certified, result.perturbed_result.output == label) == (holds, holds)
        assert result.num_queries <= 1 + len(set(victim.cache_keys(sorted(naive(text)))))


def test_a_spent_budget_certifies_nothing():
    attack = ProbeExhaustive.build(toys.keywords)
    attack.goal_function.query_budget = 50
    assert not attack.attack("awful film", 0).search.certified


def test_the_report_says_what_is_certified(cli, reviews, tmp_path):
    # The four negative rows hold, and so does the one with two good words.
    done = cli(
        "audit", "tests.toys:keywords", reviews, "--attack", "probe-exhaustive^kinds='swap'", "--out", tmp_path / "r"
    )
    assert "Certified against every single typo of probe-exhaustive^kinds='swap': 50.0%" in done.out
    assert "50.0% of the examples are certified" in (tmp_path / "r/report.html").read_text()
