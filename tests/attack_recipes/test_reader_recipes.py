import csv
import json
from collections import OrderedDict

import pytest

from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim, squad
from textattack_probe.attack_recipes import AddAny, AddCommon, AddOneSent, AddSent, AddSentDiverse, AddSentMod
from textattack_probe.distractors.english import require_english
from textattack_probe.text.attacked import columns_of
from textattack_probe.victims.reader import Prediction

QUESTION, CONTEXT = "When did Ada move to Paris?", "Ada was a painter. She moved to Paris in 1850. It rained."
EXAMPLE, GOLD = OrderedDict(question=QUESTION, context=CONTEXT), {"text": ["1850"], "answer_start": [41]}


def status(result):
    return type(result).__name__.removesuffix("AttackResult")


def context_of(result):
    return columns_of(result.perturbed_result.attacked_text)["context"]


@pytest.fixture
def data(tmp_path):
    rows = [
        {"id": "q-1", **EXAMPLE, "answers": GOLD},
        {"id": "q-2", "question": "Why?", "context": "=1 of 7", "answers": ["7"]},
    ]
    (tmp_path / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return load_dataset(tmp_path / "data.jsonl")


@pytest.mark.parametrize(("recipe", "queries"), [(AddSent, 6), (AddOneSent, 2)])
@pytest.mark.slow
def test_a_sentence_goes_last_and_fools_the_toy(recipe, queries):
    result = recipe.build(toys.last_number).attack(EXAMPLE, GOLD)
    assert (status(result), result.num_queries) == ("Successful", queries)
    assert context_of(result).startswith(CONTEXT + " ")
    assert context_of(result).endswith(f" in {result.perturbed_result.output}.")


@pytest.mark.parametrize("recipe", [AddSentMod, AddSentDiverse])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_answer_start_follows_the_answer(recipe, seed):
    result = recipe.build(toys.last_number, seed=seed).attack(EXAMPLE, GOLD)
    (start,) = result.perturbed_result.answers["answer_start"]
    assert context_of(result)[start - 9 : start + 4] == "Paris in 1850"
    assert context_of(result).endswith(" " + CONTEXT) or recipe is AddSentDiverse


@pytest.mark.slow
def test_other_columns_and_another_order_are_kept():
    example = OrderedDict(title="Ada", Context=CONTEXT, Question=QUESTION)
    columns = columns_of(AddSent.build(toys.last_number).attack(example, GOLD).perturbed_result.attacked_text)
    assert list(columns) == ["title", "Context", "Question"]
    assert (columns["title"], columns["Question"]) == ("Ada", QUESTION)


@pytest.mark.slow
def test_a_question_that_cannot_be_changed_is_not_covered(data):
    result = AddSent.build(toys.last_number).attack(*data[1])
    assert (status(result), result.search.covered, result.perturbed_result.f1) == ("Failed", False, 1)


@pytest.mark.slow
def test_on_an_unanswerable_question_any_answer_is_a_success():
    example = {"question": QUESTION, "context": "Ada was a painter in the south."}
    assert status(AddSent.build(toys.last_number).attack(example, {"text": [], "answer_start": []})) == "Successful"
    assert status(AddSent.build(toys.last_number).attack(EXAMPLE, [])) == "Skipped"


@pytest.mark.slow
def test_the_real_reader_sees_a_distractor_after_700_words():
    context = "Ada was born in 1850. " + "The valley is green and the river runs slowly past the mill. " * 58
    result = AddOneSent.build(load_victim(toys.READER)).attack({"question": QUESTION, "context": context}, "1850")
    assert result.perturbed_result.raw_output.places[0][0] > len(context)


@pytest.mark.slow
def test_sentence_recipes_are_english_only():
    example = {
        "question": "Wann zog Ada nach Paris?",
        "context": "Ada war eine Malerin und zog im Jahr 1850 nach Paris.",
    }
    with pytest.raises(ProbeError, match=r"English only.*\(de\).*language='de'"):
        AddSent.build(toys.last_number).attack(example, "1850")
    french = {"question": "Quand est-elle partie pour Paris ?", "context": "Elle est partie pour Paris en 1850."}
    with pytest.raises(ProbeError, match=r"\(fr\)\. Use add-any or add-common, with language='fr'\.$"):
        AddSent.build(toys.last_number).attack(french, "1850")
    with pytest.raises(ProbeError, match="English only"):
        AddSent.build(toys.last_number, language="de")


def test_wrong_examples_say_what_is_needed():
    attack = AddAny.build(toys.last_number)
    with pytest.raises(ProbeError, match="needs the columns question and context"):
        attack.attack("a great film", 1)
    with pytest.raises(ProbeError, match="Question q5: the gold answer '1900' is not in its context"):
        attack.attack({"id": "q5", **EXAMPLE}, "1900")


def swayed_by_paris(question, context):
    """Each added `Paris` moves 15% of the belief away, so only the expected F1 shows the way."""
    doubt = min(1.0, 0.15 * (context.count("Paris") - 1))
    return Prediction.pooled([("1850", 1 - doubt), ("rained", doubt)])


def test_add_any_climbs_the_expected_f1_and_stops_at_success():
    result = AddAny.build(swayed_by_paris).attack(EXAMPLE, GOLD)
    added = context_of(result).removeprefix(CONTEXT).split()
    assert (status(result), len(added), added.count("Paris")) == ("Successful", 10, 4)
    assert result.num_queries <= 2 + 4 * 26


def test_add_any_gains_a_foothold_where_the_expected_f1_is_flat():
    def confident(question, context):
        count = context.removeprefix(CONTEXT).count("Paris")
        return Prediction(
            (("1850" if count < 8 else "Paris", 1.0),), start_probabilities=((len(CONTEXT) + 1, 10.0 ** (count - 10)),)
        )

    assert status(AddAny.build(confident, epochs=1).attack(EXAMPLE, GOLD)) == "Successful"
    assert status(AddAny.build(confident, epochs=1, foothold=0).attack(EXAMPLE, GOLD)) == "Failed"


def test_add_common_runs_the_paper_s_schedule_without_question_words():
    result = AddCommon.build(swayed_by_paris, num_words=2).attack(EXAMPLE, GOLD)
    assert status(result) == "Failed"
    # The clean text, 5 starts, and 3 + 3 * 5 epochs of 2 places with 20 words, less any word that is already there.
    assert 1 + 5 + 18 * 2 * 19 <= result.num_queries <= 1 + 5 + 18 * 2 * 20


def test_add_any_works_on_a_bare_answer_and_keeps_to_a_budget():
    attack = AddAny.build(lambda question, context: "no" if context.endswith("Paris") else "1850")
    assert status(attack.attack(EXAMPLE, GOLD)) == "Successful"
    attack.goal_function.query_budget = 3
    assert attack.attack(EXAMPLE, GOLD).num_queries == 3


@pytest.mark.slow
def test_the_released_format_is_written_and_scored(data, tmp_path):
    attacks = [recipe.build(toys.last_number) for recipe in (AddSentMod, AddSent)]
    squad.write_adversarial(path := tmp_path / "adv.json", data, [a.attack(*row) for a in attacks for row in data[:]])
    paragraphs = json.loads(path.read_text())["data"][0]["paragraphs"]
    assert [p["qas"][0]["id"] for p in paragraphs] == ["q-1", "q-1-adv1", "q-1-adv2", "q-2"]
    for paragraph in paragraphs:
        (answer,) = paragraph["qas"][0]["answers"]
        assert paragraph["context"][answer["answer_start"] :].startswith(answer["text"])
    assert squad.score(toys.last_number, path) == squad.Scores(2, 100, 100, 50, 50, coverage=0.5)


@pytest.mark.slow
def test_review_by_people(data, tmp_path):
    squad.write_review(path := tmp_path / "review.csv", data)
    direct, unedited = (AddOneSent.build(toys.last_number, reviewed=file).attack(*data[0]) for file in (None, path))
    assert context_of(direct) == context_of(unedited)
    with pytest.raises(ProbeError, match="may hold somebody's corrections"):
        squad.write_review(path, data)

    rows = list(csv.DictReader(path.open(encoding="utf-8-sig", newline="")))
    assert rows[-1]["context"] == "'=1 of 7"

    def save(**first):
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=";")
            writer.writeheader()
            writer.writerows([rows[0] | first, *(row | {"verdict": "Reject"} for row in rows[1:])])

    save(corrected="Bea moved to Oslo in 1999.")
    result = AddSent.build(toys.last_number, reviewed=path).attack(*data[0])
    assert (context_of(result), result.num_queries) == (CONTEXT + " Bea moved to Oslo in 1999.", 2)
    save(key="q12.")
    with pytest.raises(ProbeError, match=r"line 2: the key 'q12\.' is not as written"):
        AddSent.build(toys.last_number, reviewed=path)
    save(verdict="maybe")
    with pytest.raises(ProbeError, match="line 2: the verdict 'maybe'"):
        AddSent.build(toys.last_number, reviewed=path)


def test_a_very_short_english_passage_is_not_taken_for_another_language():
    assert require_english("When did Ada move?", "Ada moved in 1850.") is None
