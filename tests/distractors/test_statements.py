import re

import pytest

from textattack_probe import load_dataset
from textattack_probe.distractors.answer_types import answer_type
from textattack_probe.distractors.fake_answers import FakeAnswer, Form
from textattack_probe.distractors.frames import frames
from textattack_probe.distractors.question import parse_question
from textattack_probe.distractors.statements import statements
from textattack_probe.distractors.tokens import read_tokens, render
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.text.answers import Answers

YEAR, NAME = FakeAnswer("1956", Form.DATE, preposition="in"), FakeAnswer("Rowan", Form.NAME)
NOUN, COUNT = FakeAnswer("copper", Form.NOUN), FakeAnswer("nine", Form.MEASURE)


@pytest.mark.parametrize(
    ("question", "fake", "statement"),
    [
        ("When did Ada move to Paris?", YEAR, "Ada moved to Paris in 1956."),
        ("What does the mill produce?", NOUN, "The mill produces copper."),
        ("Who wrote the letter?", NAME, "Rowan wrote the letter."),
        ("What is the capital of Peru?", NAME, "The capital of Peru is Rowan."),
        ("Where was the treaty signed?", NAME, "The treaty was signed in Rowan."),
        ("What can the miners sell?", NOUN, "The miners can sell copper."),
        ("To whom did Ada write?", NAME, "Ada wrote to Rowan."),
        ("What is the roof made of?", NOUN, "The roof is made of copper."),
        ("How many goats does the farm have?", COUNT, "The farm has nine goats."),
        ("How many feet above the sea is Todt Hill?", COUNT, "Todt Hill is nine feet above the sea."),
        ("How much did the bridge cost?", FakeAnswer("$7 million", Form.MEASURE), "The bridge cost $7 million."),
        ("How long did the war last?", FakeAnswer("7 years", Form.MEASURE), "The war lasted 7 years."),
        ("Whose army won the battle?", NAME, "Rowan's army won the battle."),
        ("Whose army won?", FakeAnswer("the Jutes", Form.NAME, plural=True), "The Jutes' army won."),
        ("Why did Ada leave Paris?", FakeAnswer("sell pottery", Form.VERB), "Ada left Paris in order to sell pottery."),
        ("Who rules the island?", FakeAnswer("the Jutes", Form.NAME, plural=True), "The Jutes rule the island."),
        ("What was Ada Byron president of?", NAME, "Ada Byron was president of Rowan."),
        ("What island was Ada born?", NAME, "Ada was born in the island of Rowan."),
        ("What metal did Ada mine?", NOUN, "The metal that Ada mined was copper."),
        ("With which metals is it lined?", NOUN, "The metals with which it is lined are copper."),
        ("Who did Ada say was the best?", NAME, "Ada said Rowan was the best."),
        ("What is the town that Ada built called?", NAME, "The town that Ada built is called Rowan."),
        ("What is the share of Jutes living in Peru?", COUNT, "The share of Jutes living in Peru is nine."),
        ("It rose in 2009, which was the most since when?", YEAR, "It rose in 2009, which was the most since 1956."),
        ("What are the commonest kind of metal?", NOUN, "The commonest kind of metal is copper."),
        ("When did Ada ended her model?", YEAR, "Ada ended her model in 1956."),
        ("The town exports what?", NOUN, "The town exports copper."),
        ("After the war, who ruled the island?", NAME, "After the war, Rowan ruled the island."),
    ],
)
def test_questions_become_statements(question, fake, statement):
    parsed = parse_question(read_tokens(question))
    assert render(statements(parsed.asked, frames(parsed)[0], fake)[0]) == statement


@pytest.mark.parametrize(
    ("question", "gold", "kind"),
    [
        ("When did it fall?", "May 4, 1850", "date"),
        ("How many fell?", "40", "count"),
        ("Who fell?", "Ada Byron", "person"),
        ("What fell?", "NATO", "abbreviation"),
        ("What fell?", "old towers", "plural"),
        ("How did it fall?", "slowly", "adverb"),
    ],
)
def test_a_fake_answer_has_the_true_one_s_type(question, gold, kind):
    assert answer_type(parse_question(read_tokens(question)).asked, gold, lambda: "PER") == kind


@pytest.mark.slow
def test_a_changed_name_or_decade_keeps_its_form():
    context = "In the 80s, Ada Byron praised Dodds' book."
    written = DistractorWriter("standard", 5).distractors(
        "Who praised Dodds' book in the 80s?", context, Answers(["Ada Byron"], [12])
    )
    assert written
    assert all(re.search(r"(s'|'s) book in the [1-79]0s\.$", text) for text in written), written


@pytest.mark.slow
def test_an_opposite_verb_agrees_with_the_fake_answer():
    gold = Answers(["heat and rain"], [0])
    written = DistractorWriter("standard", 5).distractors("What causes rust?", "heat and rain do.", gold)
    assert re.fullmatch(r".+ and .+ prevent rust\.", written[0])


@pytest.mark.slow
def test_no_sample_question_is_answered_by_its_distractors():
    writer = DistractorWriter("standard", 5)
    written = [(e, writer.distractors(*e.texts, e.truth)) for e in load_dataset("sample-questions").examples]
    assert sum(bool(sentences) for _, sentences in written) >= 27
    for example, sentences in written:
        assert len(sentences) <= 5
        assert all(text.endswith(".") and "?" not in text and not example.truth.occur_in(text) for text in sentences)
