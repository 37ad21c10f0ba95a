"""Answers that look like another form are read rightly, or refused with advice that works."""

import math

import pytest

import textattack_probe
from tests import servers
from textattack_probe import ProbeError, load_victim

CHANCES = {"aa": 0.97, "bb": 0.78, "cc": 0.66, "dd": 0.56, "ee": 0.42, "ff": 0.2, "gg": 0.04}
TEXTS, CLASSES = list(CHANCES), ["ham", "spam"]


def model_of(form):
    return lambda texts: [form(CHANCES.get(text, 0.1)) for text in texts]


def logit(p):
    return math.log(p / (1 - p))


def confidence(p):
    return max(p, 1 - p)


def top(p, score, cut=0.5):
    return {"label": CLASSES[p > cut], "score": score}


def flagged(model, threshold=None, **options):
    """Return how many of the texts count as spam. They must be the likeliest ones."""
    victim = load_victim(model, labels=CLASSES, threshold=threshold, **options)
    (victim.inner if threshold else victim).settle(TEXTS)
    verdicts = victim(TEXTS).argmax(1).tolist()
    assert verdicts == sorted(verdicts, reverse=True)
    return sum(verdicts)


@pytest.mark.parametrize("options", [{}, {"multi_label": False}, {"multi_label": True}, {"answers": "logits"}])
@pytest.mark.parametrize(
    "form",
    [
        lambda p: (int(p > 0.5), logit(p)),
        lambda p: (p > 0.5, confidence(p)),
        lambda p: (confidence(p), int(p > 0.5)),
        lambda p: [int(p > 0.5), round(100 * confidence(p))],
    ],
)
def test_a_class_number_beside_a_score_is_not_two_scores(form, options):
    with pytest.raises(ProbeError, match="a class number and its score"):
        flagged(model_of(form), **options)


@pytest.mark.parametrize(
    ("form", "options", "usual", "from_70"),
    [
        (lambda p: {"label": int(p > 0.5), "score": confidence(p)}, {}, 4, 2),
        (lambda p: top(p, logit(p)), {"answers": "logits"}, 4, 2),
        (lambda p: top(p, logit(confidence(p))), {"answers": "logits"}, 4, 2),
        (lambda p: {"label": "spam", "score": logit(p)}, {"answers": "logits"}, 4, 2),
        (lambda p: top(p, p), {"answers": "probabilities"}, 4, 2),
        (lambda p: top(p, 100 * p), {"answers": "percentages"}, 4, 2),
        (lambda p: top(p, 100 * confidence(p)), {"answers": "percentages"}, 4, 2),
        (lambda p: [99 - round(100 * p), round(100 * p) - 1], {}, 4, 2),
        (lambda p: [20 - round(20 * p), round(20 * p)], {"answers": "percentages", "multi_label": False}, 4, 2),
        (lambda p: [math.log(1 - p), math.log(p)], {}, 4, 2),
        (lambda p: [1, 1 + logit(p)], {}, 4, 2),
        (lambda p: {"prediction_label": int(p > 0.5), "prediction_score": confidence(p)}, {}, 4, 2),
        (lambda p: round(100 * p), {"answers": "percentages"}, 4, 2),
        (lambda p: {"spam_probability": p}, {}, 4, 2),
        (lambda p: {"spam": p, "not spam": 1 - p}, {}, 4, 2),
        (lambda p: {"is_spam": p > 0.5, "confidence": confidence(p)}, {}, 4, 2),
        (lambda p: {"spam": p > 0.5, "score": p}, {}, 4, 2),
        (lambda p: top(p, p if p > 0.6 else 1 - p, cut=0.6), {}, 3, 2),
        (lambda p: top(p, p if p > 0.3 else 1 - p, cut=0.3), {"answers": "probabilities"}, 5, 2),
    ],
)
def test_the_verdicts_are_the_model_s_with_and_without_a_threshold(form, options, usual, from_70):
    assert flagged(model_of(form), **options) == usual
    assert flagged(model_of(form), 0.7, **options) == from_70


@pytest.mark.parametrize(
    ("form", "options"),
    [
        (lambda p: top(p, math.log(confidence(p))), {"answers": "logits"}),
        (lambda p: top(p, 100 * confidence(p)), {}),
        (lambda p: top(p, abs(2 * p - 1)), {}),
        (lambda p: [95 * (1 - p), 95 * p], {}),
        (lambda p: [10 - round(10 * p), round(10 * p)], {}),
        (lambda p: [math.log10(1 - p), math.log10(p)], {}),
        (lambda p: {"label": CLASSES[p > 0.5], "probs": [1 - p, p]}, {}),
        (lambda p: {"label": int(p > 0.5), "spam_probability": p}, {}),
    ],
)
def test_scores_that_give_no_probability_are_refused_only_under_a_threshold(form, options):
    assert flagged(model_of(form), **options) == 4
    with pytest.raises(ProbeError, match="--answers"):
        flagged(model_of(form), 0.7, **options)


@pytest.mark.parametrize("labels", [None, ["0", "1"]])
def test_a_whole_percentage_is_no_class_number(labels):
    rows = [(text, int(p > 0.5)) for text, p in CHANCES.items()]
    with pytest.raises(ProbeError, match="--answers percentages"):
        textattack_probe.check(model_of(lambda p: round(100 * p)), rows, labels=labels, threats="noise")


def test_a_denied_label_is_the_other_class_but_not_another_label():
    assert flagged(model_of(lambda p: "spam" if p > 0.5 else "Not spam.")) == 4
    with pytest.raises(ProbeError, match="its classes are given as"):
        load_victim(lambda _: [["not spam"]], labels=["spam", "fraud"], multi_label=True)(["a"])


@pytest.mark.parametrize(
    ("form", "path"),
    [
        (lambda p: [int(p > 0.5), confidence(p)], "[*].{label: [0], score: [1]}"),
        (lambda p: {"label": CLASSES[p > 0.5], "probs": [1 - p, p]}, "[*].probs"),
    ],
)
def test_the_advised_paths_work(form, path):
    with servers.serving(servers.endpoint(model_of(form))) as server:
        assert flagged(server.url, 0.7, answer_path=path) == 2


def test_the_best_of_two_low_sigmoids_is_no_verdict():
    with pytest.raises(ProbeError, match="--multi-label"):
        flagged(model_of(lambda p: top(p, abs(p - 0.6) / 10)))
