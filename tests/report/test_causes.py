"""How failures are grouped, and the sentences that must be understood without the manual."""

import pytest

import textattack_probe
from tests import toys
from textattack_probe.report.causes import grouped_failures
from textattack_probe.report.verdict import window_in_words
from textattack_probe.runs.records import Window
from textattack_probe.runs.store import Run


def causes(model, rows, **options):
    run = Run(textattack_probe.check(model, rows, language="en", **options).folder)
    groups = grouped_failures(run.plan, run.results())
    return [(group.cause.title.format(*group.cause.names), len(group.failures)) for group in groups]


def test_an_example_counts_once_under_a_cause_and_a_single_word_is_no_pattern():
    rows = [("great film", 1), ("great play", 1), ("superb film", 1), ("awful film", 0)]

    def stretch(text):
        return [text[0] + text]

    def stretch_again(text):
        return [text[:2] + text[1:]]

    found = causes(toys.keywords, rows, threats=[stretch, stretch_again])
    assert found == [("A misspelled word", 3), ("The answer hangs on the word great", 2)]


def test_padding_is_blamed_on_its_phrases_and_no_failure_is_left_out():
    def gives_way(texts):
        ways = ["Fine day", "Fine day", "see you soon"]
        return [
            [0.9, 0.1] if any(f"no.{n}" in t and way in t for n, way in enumerate(ways)) else [0.1, 0.9] for t in texts
        ]

    rows = [(f"prize no.{n}", 1) for n in range(3)]
    found = causes(gives_way, rows, threats="padding:3", padding=["Fine day", "see you soon", "Hello."])
    assert found == [("The added phrase Fine day", 2), ("3 words of harmless padding, each time in another way", 1)]


def test_a_kind_counts_even_where_the_mean_lacks_it():
    def needs_a_capital(texts):
        return [int(text != text.lower()) for text in texts]

    rows = [("Ada and Bob, at home. Hello there!", 1), ("Paris in the spring, again", 1)]
    assert ("Writing in lower case", 2) in causes(needs_a_capital, rows, threats="noise")


def test_a_label_that_is_lost_is_a_cause():
    def hide(text):
        return [text.replace("awful", "a.w.f.u.l")]

    rows = [("awful film", ["rude", "insult"]), ("awful play", ["rude", "insult"])]
    found = causes(toys.sigmoids, rows, threats=hide, labels=["rude", "insult", "threat"], multi_label=True)
    assert {("The label rude is lost", 2), ("The label insult is lost", 2)} <= set(found)


@pytest.mark.parametrize(
    ("window", "opening"),
    [
        (Window(3200, None, 3, 3), "Very long padding fools the model: with 3,200 words of padding, 3 of the 3 texts"),
        (Window(3200, None, 0, 3), "With 3,200 words of padding, none of the 3 texts tried got a wrong answer, but"),
    ],
)
def test_long_padding_is_judged_by_what_got_through(window, opening):
    assert window_in_words(window).startswith(opening) and "window" not in window_in_words(window)
