"""Results as Jupyter shows them."""

import re

from tests import toys
from textattack_probe import load_dataset, load_victim
from textattack_probe.attack_recipes import AddAnyGuided, ProbeChar


def test_text_stays_text_and_is_kept_from_the_typesetter():
    victim = load_victim(toys.keywords, labels=["<i>$no$", "yes"])
    page = ProbeChar.build(victim).attack("<script> for $5 looks great & long for $8", 1)._repr_html_()
    assert '0.55)">great</span> &amp; ' in page
    assert ("<script" in page, "<i>" in page, "&lt;i&gt;$no$" in page) == (False, False, True)
    assert (page.count("$"), "$" in re.sub(r"(?s)<pre .*?</pre>", "", page)) == (6, False)


def test_a_pair_keeps_its_column_names_and_a_skip_has_one_row():
    attack = ProbeChar.build(lambda pairs: [int("great" in pair[1]) for pair in pairs])
    pair = {"premise": "some film", "hypothesis": "a great film"}
    assert attack.attack(pair, 1)._repr_html_().count("<b>Hypothesis:</b>") == 2
    skipped = attack.attack(pair, 0)._repr_html_()
    assert (skipped.count("<tr>"), "1 query" in skipped) == (1, True)


def test_a_reader_that_declines_is_shown_to():
    context = "Ada moved to Paris in 1850."
    attack = AddAnyGuided.build(lambda question, context: "1850" if context.endswith("1850.") else "")
    result = attack.attack({"question": "When did Ada move to Paris?", "context": context}, ["1850"])
    assert "<b>(no answer) (F1 0%)</b>" in result._repr_html_()
    assert repr(result) == "<Successful: 1850 (F1 100%) -> (no answer) (F1 0%)>"


def test_a_data_set_says_what_it_holds():
    assert repr(load_dataset("sample-reviews")) == "<40 examples for classification, with the columns text>"
