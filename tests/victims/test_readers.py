import pytest
import torch

from tests.toys import READER
from textattack_probe import ProbeError, load_victim
from textattack_probe.victims import CallableReader, ExtractiveReader, ReaderEnsemble
from textattack_probe.victims.reader import Prediction

FILLER = "The valley is green and the river runs slowly past the old mill. " * 54


def pointing_at(tiny, word, declines=-9.0, **options):
    """A reader whose logits are set by hand: 5 on one token, `declines` on the first, and 0 elsewhere."""
    model, tokenizer = tiny(head="ForQuestionAnswering")
    (target,) = tokenizer(word, add_special_tokens=False)["input_ids"]

    def forward(input_ids, **_):
        logits = 5.0 * (input_ids == target) + declines * (torch.arange(input_ids.shape[1]) == 0)
        return {"start_logits": logits, "end_logits": logits}

    model.forward = forward
    return ExtractiveReader(model, tokenizer, **options)


def test_the_window_slides_and_each_window_is_a_pass(tiny):
    reader = pointing_at(tiny, "was")
    (prediction,) = reader([("Who was it?", "the " * 200 + "WAS the")])
    assert (prediction.answer, prediction.places[0]) == ("WAS", (800, 803))
    assert prediction.weight_after(800) == pytest.approx(prediction.alternatives[0][1])
    assert prediction.weight_after(801) < prediction.weight_after(800)
    assert reader.meter.passes > 1
    assert sum(p for _, p in prediction.alternatives) == pytest.approx(1)


def test_a_passage_is_declined_only_by_a_reader_that_may(tiny):
    pair = [("Who?", "it was the")]
    assert pointing_at(tiny, "was", declines=9.0)(pair)[0].answer == ""
    assert pointing_at(tiny, "was", declines=9.0, no_answer=False)(pair)[0].answer == "was"


def test_an_empty_passage_and_an_endless_question(tiny):
    assert [p.answer for p in pointing_at(tiny, "was")([("Who?", ""), ("the " * 500, "it was")])] == ["", "was"]


@pytest.mark.slow
def test_the_real_reader_sees_the_end_of_700_words_and_never_declines():
    reader = load_victim(READER)
    assert reader([("Who painted the barn?", FILLER + "Nora Quist painted the barn.")])[0].answer == "Nora Quist"
    assert not reader.no_answer


@pytest.mark.slow
def test_a_squad_2_reader_is_recognised():
    reader = load_victim("deepset/roberta-base-squad2")
    context = "Nora Quist painted the barn in May."
    assert [p.answer for p in reader([("Who painted the barn?", context), ("Who sold the cow?", context)])] == [
        "Nora Quist",
        "",
    ]


def test_an_ensemble_averages_distributions():
    votes = [(("a", 0.5), ("b", 0.4), ("c", 0.1)), (("c", 0.5), ("b", 0.5))]
    ensemble = ReaderEnsemble([CallableReader(lambda question, context, v=v: Prediction(v)) for v in votes])
    assert ensemble([("q", "c")])[0].alternatives == (("b", 0.45), ("c", 0.3), ("a", 0.25))
    assert ensemble.meter.passes == 2


async def answers_later(question, context):
    return context + question


@pytest.mark.parametrize(
    "function",
    [
        lambda context, question: context + question,
        lambda q, c: c + q,
        lambda pairs: [c + q for q, c in pairs],
        lambda question, context: {"answer": context + question, "score": 1},
        lambda question, context: [{"answer": context + question}, {"answer": "second best"}],
        lambda pairs: {"answer": [c + q for q, c in pairs], "score": [1] * len(pairs)},
        answers_later,
    ],
)
def test_any_function_can_be_a_reader(function):
    assert CallableReader(function)([("Q", "C")])[0].answer == "CQ"


def test_a_reader_that_mixes_up_a_batch_gets_single_questions():
    reader, pairs = CallableReader(lambda pairs: sorted(context for _, context in pairs)), [("Q", "b"), ("Q", "a")]
    ensemble = ReaderEnsemble([reader])
    ensemble.settle(pairs)
    assert [one.answer for one in ensemble(pairs)] == ["b", "a"]
    assert ensemble.answer_form["one_at_a_time"]


def test_class_scores_are_not_an_answer():
    with pytest.raises(ProbeError, match="needs the answer as text"):
        CallableReader(lambda pairs: [[0.1, 0.9]])([("Q", "C")])
