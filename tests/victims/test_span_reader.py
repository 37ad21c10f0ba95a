import math
import re

import pytest
import torch

from textattack_probe import ProbeError, check, load_victim
from textattack_probe.attack_recipes import AddAny
from textattack_probe.victims import SpanLogits, SpanReader

PAIR = ("Where did Ada go?", "Ada left Rome")


class Weighing(SpanReader):
    """Each word starts and ends an answer with the weight that `weights` gives it, or else with 1."""

    tokenizer = re.compile(r"\w+")  # Not one of Transformers.

    def __init__(self, weights, no_answer=None, **options):
        super().__init__(torch.nn.Dropout(0.9), **options)
        self.weights, self.declining, self.calls = weights, no_answer, []

    def span_logits(self, pairs):
        self.calls.append(len(pairs))
        for _, context in pairs:
            words = list(self.tokenizer.finditer(context))
            logits = self.model(torch.tensor([math.log(self.weights.get(word[0], 1)) for word in words]))
            yield SpanLogits([word.span() for word in words], logits, logits, self.declining)


def test_a_span_is_as_likely_as_its_start_times_its_end_and_dropout_is_off():
    reader = Weighing({"Rome": 3}, max_answer_tokens=2)
    (prediction,) = reader([PAIR])
    weights = {"Rome": 9, "left Rome": 3, "Ada": 1, "Ada left": 1, "left": 1}
    assert dict(prediction.alternatives) == pytest.approx({text: weight / 15 for text, weight in weights.items()})
    assert (prediction.answer, prediction.places[0], prediction.ends[1:]) == ("Rome", (9, 13), (13, 13))
    assert reader.model.training


def test_no_answer_competes_with_the_spans_and_an_empty_passage_has_no_other():
    assert [Weighing({"Rome": 3}, math.log(weight))([PAIR])[0].answer for weight in (8, 10)] == ["Rome", ""]
    assert Weighing({})([("Who?", " ")])[0].alternatives == (("", 1.0),)


def test_answers_keep_the_order_of_the_pairs_and_each_pair_is_a_pass(notices):
    names = ["Rome", "Oslo", "Leeds", "Bonn", "Graz"]
    reader = Weighing(dict.fromkeys(names, 3), batch_size=3)
    pairs = [("Where?", "to " * (5 - place) + name) for place, name in enumerate(names)]
    assert [one.answer for one in reader(pairs)] == names
    assert (reader.meter.passes, max(reader.calls), notices) == (5, 3, [])


@pytest.mark.parametrize("column", [0, 1])
def test_a_reader_whose_scores_depend_on_padding_gets_one_pair_at_a_time(column, notices):
    class Leaking(Weighing):
        def span_logits(self, pairs):
            longest = max(len(pair[column]) for pair in pairs)
            for pair, own in zip(pairs, super().span_logits(pairs), strict=True):
                own.starts[0] += longest - len(pair[column])
                yield own

    reader = Leaking({"Rome": 3})
    reader([PAIR, (PAIR[0].lower(), "Eva left Rome")])
    assert not notices
    assert [one.answer for one in reader([PAIR, ("And where did Ada go then?", "Then at last she left Rome")])] == [
        "Rome"
    ] * 2
    assert notices == ["Leaking gives other scores in a batch, so it gets one pair at a time."]


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (None, "one SpanLogits for each pair"),
        ([([(0, 3)], torch.zeros(1), torch.zeros(1))], "one SpanLogits for each pair"),
        ([SpanLogits([(0, 3)], torch.zeros(2), torch.zeros(2))], "without padding or the question"),
        ([SpanLogits([(0, 30)], torch.zeros(1), torch.zeros(1))], r"\(0, 30\) for a passage of 13"),
        ([SpanLogits([(0, 0), (0, 3)], torch.zeros(2), torch.zeros(2))], "special tokens"),
        ([SpanLogits([(6, 9), (0, 3)], torch.zeros(2), torch.zeros(2))], "in order"),
        ([SpanLogits([(0, 3), (4, 8)], torch.tensor([0, math.nan]), torch.zeros(2))], "not all numbers"),
        ([SpanLogits([(0, 3)], torch.tensor([-math.inf]), torch.zeros(1))], "not all numbers"),
    ],
)
def test_logits_that_do_not_fit_the_passage_are_refused(returned, message):
    reader = Weighing({})
    reader.span_logits = lambda pairs: returned
    with pytest.raises(ProbeError, match=message):
        reader([PAIR])


def test_add_any_follows_the_expected_f1_where_the_answer_never_changes():
    attack = AddAny.build(Weighing({"Rome": 3, "go": 2}, max_answer_tokens=1), num_words=2, epochs=1, foothold=0)
    result = attack.attack({"question": PAIR[0], "context": PAIR[1]}, ["Rome"]).perturbed_result
    assert (result.output, result.attacked_text.words[-2:]) == ("Rome", ["go", "go"])
    assert result.score == pytest.approx(1 - 9 / (9 + 2 * 1 + 2 * 4))


def test_check_resumes_and_notices_a_change_outside_the_weights(tmp_path):
    rows = [{"question": PAIR[0], "context": PAIR[1], "answers": ["Rome"]}]

    def checked(weight):
        return check(load_victim(Weighing({"Rome": weight})), rows, threats="noise", out=tmp_path).summary

    assert checked(3).clean.value == checked(3).clean.value == 1
    with pytest.raises(ProbeError, match="the model"):
        checked(4)
