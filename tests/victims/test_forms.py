"""Each form of answer, from each kind of victim."""

import asyncio
import json
import math
import random
from contextlib import ExitStack
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas
import pytest
import torch

import textattack_probe
from tests import servers, toys
from textattack_probe import ProbeError, load_victim
from textattack_probe.victims.probabilities import under_a_threshold

TWO, THREE = ["ok", "toxic"], ["a", "b", "c"]
SAMPLE = ["rude one", "kind one", "rude two", "kind two"]
INF = math.inf


def top(label, score):
    return {"label": label, "score": score}


def model_of(rude, kind):
    return lambda texts: [rude if "rude" in text else kind for text in texts]


@pytest.fixture(params=["function", "async", "object", "server"])
def load(request):
    """Loads a function on texts as one kind of victim."""

    def load_as_its_kind(function, **options):
        async def later(texts):
            await asyncio.sleep(0)
            return function(texts)

        if request.param == "server":
            return load_victim(stack.enter_context(servers.serving(servers.endpoint(function))).url, **options)
        kinds = {"function": function, "async": later, "object": SimpleNamespace(predict=function)}
        return load_victim(kinds[request.param], **options)

    with ExitStack() as stack:
        yield load_as_its_kind


# Each has the answer to a rude text and to any other, the options, and the probabilities that the two answers mean.
BINARY = {"labels": TWO}, [[0.2, 0.8], [0.9, 0.1]]
CERTAIN = {"labels": TWO}, [[0, 1], [1, 0]]
FORMS = {
    "columns": ([0.2, 0.8], [0.9, 0.1], *BINARY),
    "one score": (0.8, 0.1, *BINARY),
    "a column of one": ([0.8], [0.1], *BINARY),
    "logits": ([0, math.log(4)], [0, -math.log(9)], *BINARY),
    "percentages": ([20, 80], [90, 10], *BINARY),
    "by name": ({"toxic": 0.8, "ok": 0.2}, {"toxic": 0.1, "ok": 0.9}, *BINARY),
    "numbers as text": ({"toxic": "0.8", "ok": "0.2"}, {"toxic": "0.1", "ok": "0.9"}, *BINARY),
    "a ranking": ([top("toxic", 0.8), top("ok", 0.2)], [top("LABEL_0", 0.9), top("LABEL_1", 0.1)], *BINARY),
    "other keys": ({"class_name": "toxic", "confidence": 0.8}, {"Name": "ok", "Score": 0.9}, *BINARY),
    "two lists": ({"labels": TWO[::-1], "scores": [0.8, 0.2]}, {"labels": TWO, "scores": [0.9, 0.1]}, *BINARY),
    "pairs": ([["__label__toxic", 0.8], ["__label__ok", 0.2]], [["ok", 0.9], ["toxic", 0.1]], *BINARY),
    "a label beside all scores": (
        {"label": "toxic", "confidences": [{"label": "toxic", "confidence": 0.8}, {"label": "ok", "confidence": 0.2}]},
        {"label": "ok", "probabilities": {"ok": 0.9, "toxic": 0.1}},
        *BINARY,
    ),
    "the top label": (top("toxic", 0.8), top("ok", 0.9), *BINARY),
    "the top label of sigmoids": (top("toxic", 0.8), top("toxic", 0.1), *BINARY),
    "one class's score": ({"toxic": 0.8}, {"toxic": 0.1}, *BINARY),
    "a label and class 1's score": (top("toxic", 0.8), top("ok", 0.1), *BINARY),
    "a label from a low threshold": (top("toxic", 0.3), top("ok", 0.1), BINARY[0], [[0.5, 0.5], [0.9, 0.1]]),
    "a label and its logit": (top("toxic", 4.2), top("ok", 2.5), *CERTAIN),
    "names": ("Toxic.", "ok", *CERTAIN),
    "numbers": (1, 0, *CERTAIN),
    "numbers as floats": (2.0, 1.0, {"labels": THREE}, [[0, 0, 1], [0, 1, 0]]),
    "the top 2": (
        [top("a", 0.85), top("b", 0.1)],
        [top("c", 0.5), top("a", 0.3)],
        {"labels": THREE},
        [[0.85, 0.1, 0.05], [0.3, 0.2, 0.5]],
    ),
    "the top 1 of 3": (top("a", 0.4), top("c", 0.8), {"labels": THREE}, [[0.4, 0.3, 0.3], [0.1, 0.1, 0.8]]),
    "the top 2 logits": (
        [top("a", -1), top("b", -1 - math.log(4))],
        [top("c", -2), top("a", -2 - math.log(9))],
        {"labels": THREE},
        [[0.8, 0.2, 0], [0.1, 0, 0.9]],
    ),
    "one decimal": ([0.3, 0.3, 0.3], [0.7, 0.2, 0.2], {}, [[1 / 3] * 3, [7 / 11, 2 / 11, 2 / 11]]),
    "two decimals": ([0.9] + [0] * 29, [0.03] * 30, {}, [[1] + [0] * 29, [1 / 30] * 30]),
    "just out of range": ([-1e-9, 1.00001], [1.00001, 1e-5], *CERTAIN),
    "sigmoids": ([0.9, 0.8], [0.1, 0.2], {"multi_label": True}, [[0.9, 0.8], [0.1, 0.2]]),
    "only the labels that are there": ({"b": 0.9}, {}, {"labels": THREE, "multi_label": True}, [[0, 0.9, 0], [0] * 3]),
    "one logit, if told": (math.log(4), -math.log(9), {"answers": "logits"}, BINARY[1]),
    "one percentage, if told": (80, 10, {"answers": "percentages"}, BINARY[1]),
    "a low score, if told": (
        top("toxic", 0.2),
        top("toxic", 0.1),
        BINARY[0] | {"answers": "probabilities"},
        [[0.8, 0.2], [0.9, 0.1]],
    ),
    "a label, if told": (top("ok", 0.2), top("ok", 0.1), BINARY[0] | {"answers": "labels"}, [[1, 0], [1, 0]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read_alike_when_settled_adopted_or_met_in_the_first_call(load, form):
    rude, kind, options, expected = FORMS[form]
    settled, adopting, unsettled = (load(model_of(rude, kind), **options) for _ in range(3))
    settled.settle(SAMPLE)
    stored = json.loads(json.dumps(settled.answer_form))
    adopting.adopt(stored)
    for victim in (settled, adopting, unsettled):
        rows = torch.cat([victim(["rude"]), victim(["kind"])]).numpy()
        assert rows == pytest.approx(np.array(expected), abs=1e-4)
    settled.settle(SAMPLE)
    assert settled.answer_form == adopting.answer_form == stored
    assert not stored["one_at_a_time"]


@pytest.mark.parametrize(
    ("rude", "kind", "options", "flag"),
    [
        (top("toxic", 0.2), top("toxic", 0.0008), {"labels": TWO}, "--answers labels"),
        (top("toxic", 3.0), top("toxic", -7.0), {"labels": TWO}, "--answers probabilities"),
        (top("a", 0.9), top("a", 0.0008), {"labels": THREE}, "--multi-label"),
        (top("a", 0.9), top("a", 0.0008), {"labels": THREE, "multi_label": True}, "return every score"),
        (top("a", 0.9), top("b", 0.1), {"multi_label": True}, "return every score"),
        ([top("a", 0.6), top("b", 0.3)], [top("a", 0.02), top("b", 0.01)], {"labels": THREE}, "--multi-label"),
        ([0.9, 0.8], [0.1, 0.2], {}, "--multi-label"),
        ([90.5, 80], [1, 2], {"multi_label": True}, "--answers percentages"),
        (2.5, -1.5, {}, "--answers logits"),
    ],
)
def test_two_readings_with_different_verdicts_are_refused_with_the_flag(load, rude, kind, options, flag):
    with pytest.raises(ProbeError, match=flag):
        load(model_of(rude, kind), **options).settle(SAMPLE)


def test_a_doubt_about_the_sample_is_raised_once_the_classes_are_named():
    victim = load_victim(model_of(top("a", 0.9), top("a", 0.0008)))
    victim.settle(["rude"])
    victim.labels = THREE
    with pytest.raises(ProbeError, match="--multi-label"):
        victim(["rude"])


def test_a_filter_that_gives_its_top_label_alone_is_beaten_by_one_typo(load):
    victim = load(model_of(top("toxic", 0.98), top("toxic", 0.0008)), labels=TWO)
    run = textattack_probe.check(victim, [("so rude", 1), ("so kind", 0)], detect="toxic", threats="typos:1")
    assert (run.summary.clean.value, run.summary.threats["typos:1"].value, run.summary.false_alarms.value) == (1, 0, 0)


def test_a_threshold_is_for_the_listed_probabilities(load):
    function = model_of([top("a", 0.85), top("b", 0.1)], [top("a", 0.55), top("b", 0.4)])
    assert load(function, labels=THREE, threshold="a=0.6")(["rude", "kind"]).argmax(1).tolist() == [0, 1]


def test_a_threshold_that_an_unlisted_class_may_reach_is_refused():
    victim = load_victim(model_of(top("a", 0.9), top("b", 0.5)), labels=THREE)
    with under_a_threshold(0.6):
        assert victim(["rude"]).argmax() == 0
    with under_a_threshold(0.3), pytest.raises(ProbeError, match="may reach the --threshold"):
        victim(["kind"])


@dataclass
class Entry:
    label: str
    score: float


@pytest.mark.parametrize(
    "answers",
    [
        {"toxic": [0.8, 0.1], "ok": [0.2, 0.9]},
        {"label": ["toxic", "ok"], "score": np.array([0.8, 0.9])},
        {"logits": torch.tensor([[0.2, 0.8], [0.9, 0.1]]).log()},
        pandas.DataFrame({"toxic": [0.8, 0.1], "ok": [0.2, 0.9]}, index=["x", "y"]),
        pandas.DataFrame([[0.2, 0.8], [0.9, 0.1]]),
        pandas.DataFrame({"text": ["x", "y"], "label": ["toxic", "ok"], "score": [0.8, 0.9]}),
        pandas.Series([0.8, 0.1]),
        [pandas.Series({"toxic": 0.8, "ok": 0.2}), pandas.Series({"toxic": 0.1, "ok": 0.9})],
        ([["__label__toxic"], ["__label__ok"]], [np.array([0.8]), np.array([0.9])]),
        [[Entry("toxic", 0.8), Entry("ok", 0.2)], Entry("ok", 0.9)],
    ],
)
def test_a_batch_may_come_in_any_container(answers):
    assert load_victim(lambda _: answers, labels=TWO)(["x", "y"]).numpy() == pytest.approx(np.array(BINARY[1]))


def test_one_odd_answer_is_an_error_and_changes_no_other():
    odd = {"none": [-INF, -INF], "sentinel": [-1, -1]}
    victim = load_victim(lambda texts: [odd.get(text, [0.2, 0.8]) for text in texts])
    victim.settle([*odd, *SAMPLE])
    for text, message in [("none", "rule out every class"), ("sentinel", "read as probabilities")]:
        with pytest.raises(ProbeError, match=message):
            victim([text])
    assert victim(["x"]).tolist() == [[0.2, 0.8]]


def sorts(texts):
    return toys.keywords(sorted(texts, key=len))


def scales_by_the_batch(texts):
    return [[1 - row[1] / len(texts), row[1] / len(texts)] for row in toys.keywords(texts)]


@pytest.mark.parametrize("function", [sorts, scales_by_the_batch, lambda texts: toys.keywords(texts[:1])])
def test_a_model_that_is_right_only_for_single_texts_gets_those(load, function):
    victim, texts = load(function), ["a lovely film", "bad"]
    victim.settle(["bad", "great", "a dreadful film"])
    assert victim(texts).numpy() == pytest.approx(np.array(toys.keywords(texts)))


def test_a_worker_s_copy_takes_single_texts_too():
    victim, copy = load_victim(sorts), load_victim(sorts)
    victim.settle(["great and lovely", "great"])
    copy.adopt(victim.answer_form)
    assert copy(["a lovely film", "bad"]).argmax(1).tolist() == [1, 0]
    assert victim.answer_form["description"] == "probabilities in the order of the classes, one text at a time"


@pytest.mark.parametrize("gives_labels", [False, True])
def test_a_randomised_model_or_a_text_that_raises_is_no_batching_fault(load, gives_labels):
    generator, asked = random.Random(0), []

    def function(texts):
        asked.extend(texts)
        draws = [generator.random() for _ in texts]
        return [
            None if text == "0" else round(draw) if gives_labels else draw
            for text, draw in zip(texts, draws, strict=True)
        ]

    victim = load(function)
    victim.settle(list(map(str, range(16))))
    assert not victim.answer_form["one_at_a_time"]
    assert len(asked) <= 60


def test_an_async_function_keeps_one_loop_and_runs_inside_another():
    loops = set()

    async def function(texts):
        loops.add(asyncio.get_running_loop())
        return toys.keywords(texts)

    async def notebook():
        return victim(["great"])

    victim = load_victim(function)
    assert asyncio.run(notebook()).tolist() == victim(["great"]).tolist()
    assert len(loops) == 1


def test_answers_is_refused_where_there_is_no_choice(tiny):
    with pytest.raises(ProbeError, match="--answers is for"):
        load_victim(tiny(), answers="logits")
