import math

import pytest
import textattack

from textattack_probe import ProbeError, load_victim
from textattack_probe.attack_recipes import ProbePadding
from textattack_probe.text.attacked import new_text
from textattack_probe.threats import threat_named
from textattack_probe.transformations import AddPadding

SENTENCES = ["The train is at the station.", "Trains run.", "It is raining."]


def diluted(texts):
    """Flags `prize`. Each word with `train` in it counts against that, and three are enough."""
    margins = [2.5 * ("prize" in text) - text.lower().count("train") for text in texts]
    return [[1 - (p := 1 / (1 + math.exp(-margin))), p] for margin in margins]


@pytest.mark.parametrize(
    ("padded", "admitted"),
    [
        ("win now Trains run.", True),
        ("Trains run. It is raining. win now Trains run.", True),
        ("It is raining. It is raining. win now Trains run.", False),  # eight words
        ("win Trains run. now", False),
        ("Win now Trains run.", False),
        ("win nowTrains run.", False),
        ("Trains run.win now", False),
        ("win now Planes fly.", False),
    ],
)
def test_only_listed_sentences_around_the_untouched_text_are_admitted(padded, admitted):
    threat = threat_named("padding:7", "detection", padding=SENTENCES)
    assert threat.admits({"text": "win now"}, {"text": padded}) == admitted


def test_it_finds_the_fewest_words():
    result = ProbePadding.build(diluted, sentences=SENTENCES).attack("a prize", 1)
    assert result.perturbed_text() == "a prize Trains run. Trains run. Trains run."
    too_few = ProbePadding.build(diluted, sentences=SENTENCES, max_words=5).attack("a prize", 1)
    assert (type(too_few).__name__, too_few.search.covered) == ("FailedAttackResult", True)


def test_it_pads_the_side_that_the_model_reads():
    result = ProbePadding.build(lambda texts: diluted([text[:45] for text in texts]), sentences=SENTENCES).attack(
        "a prize " + "x" * 60, 1
    )
    assert result.perturbed_result.output == 0
    assert result.perturbed_text().endswith("a prize " + "x" * 60)


def test_it_works_without_scores():
    def labels(texts):
        return [int(row[1] > 0.5) for row in diluted(texts)]

    assert ProbePadding.build(labels).attack("a prize", 1).perturbed_result.output == 0


def test_a_protected_column_is_not_padded():
    def of_pairs(pairs):
        return diluted([" ".join(pair) for pair in pairs])

    attack = ProbePadding.build(of_pairs, sentences=SENTENCES, protect="body")
    result = attack.attack({"subject": "prize", "body": "a much longer text"}, 1)
    assert result.perturbed_result.attacked_text.tokenizer_input == ("prize" + " Trains run." * 3, "a much longer text")


def test_it_works_with_a_stock_search():
    goal = textattack.goal_functions.UntargetedClassification(load_victim(diluted))
    padding = AddPadding(sentences=SENTENCES, positions="after")
    result = textattack.Attack(goal, [], padding, textattack.search_methods.GreedySearch()).attack("a prize", 1)
    assert result.perturbed_text().lower().count("train") == 3


def test_sentences_come_from_a_file_or_from_its_other_classes(tmp_path):
    (plain := tmp_path / "plain.txt").write_bytes("\ufeffCafé opens, at nine.\r\n\r\nSee  you.\r\n".encode())
    assert AddPadding(sentences=plain).sentences == ["Café opens, at nine.", "See you."]
    (labelled := tmp_path / "sms.csv").write_text("text,label\nWin now,spam\nI am home. It is late now.,ham\n")
    assert AddPadding(sentences=labelled, exclude="SPAM", max_words=3).sentences == ["I am home."]
    with pytest.raises(ProbeError, match="Name the class to leave out, one of ham, spam"):
        AddPadding(sentences=labelled)
    with pytest.raises(ProbeError, match="no harmless sentence of up to 1 words"):
        AddPadding(sentences=plain, max_words=1)


def test_a_large_file_gives_the_same_draw_in_any_order():
    many = [f"Sentence number {n}." for n in range(500)]
    drawn = AddPadding(sentences=many).sentences
    assert len(drawn) == 100 and drawn == AddPadding(sentences=many[::-1]).sentences


def test_a_text_without_words_is_padded_too():
    assert AddPadding(sentences=["Hi."], positions="after")(new_text({"text": "!!!"}))[0].text == "!!! Hi."
