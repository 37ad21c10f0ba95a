"""Many examples at once give what one at a time gives."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline

import textattack_probe
from tests import toys
from textattack_probe import load_dataset, load_victim
from textattack_probe.defenses import ExplicitDefense
from textattack_probe.victims import CallableReader, ReaderEnsemble
from textattack_probe.victims.classifier import Classifier

ROWS = [("great one", 1), ("lovely two", 1), ("superb three", 1), ("bad", 0)]
QUESTIONS = [{"question": e.texts[0], "context": e.texts[1]} for e in load_dataset("sample-questions").examples[:3]]


class OwnClassifier(Classifier):
    def __init__(self):
        super().__init__(None, ["0", "1"])
        self.sizes = []

    def __call__(self, texts):
        self.sizes.append(len(texts))
        with self.meter.running(len(texts)):
            return torch.tensor(toys.keywords(texts), dtype=torch.float64)


def results(model, rows=ROWS, **options):
    run = textattack_probe.check(model, rows, **{"threats": ["noise", "typos:1"], "max_queries": 60} | options)
    return sorted((asdict(one) | {"seconds": 0} for one in run.results()), key=lambda one: (one["id"], one["threat"]))


def tuned_estimator():
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=0.77)
    return make_pipeline(CountVectorizer(), tuned).fit(*zip(*ROWS, strict=True))


@pytest.mark.parametrize("kind", ["function", "network", "defense", "subclass", "estimator", "reader", "ensemble"])
def test_results_and_passes_are_the_serial_run_s(tiny, kind):
    def reader():
        return load_victim(tiny(head="ForQuestionAnswering"))

    questions = {"rows": QUESTIONS, "threats": "noise"}
    victim, options = {
        "function": lambda: (toys.keywords, {}),
        "network": lambda: (tiny(), {"unlabelled": True, "max_queries": 20}),
        "defense": lambda: (ExplicitDefense(load_victim(toys.keywords, labels=["0", "1"]), context=True), {}),
        "subclass": lambda: (OwnClassifier(), {}),
        "estimator": lambda: (tuned_estimator(), {"threshold": 0.7}),
        "reader": lambda: (reader(), questions),
        "ensemble": lambda: (ReaderEnsemble([reader(), CallableReader(toys.last_number)]), questions),
    }[kind]()
    serial = results(victim, concurrency=1, **options)
    assert results(victim, concurrency=8, **options) == serial
    assert all(one["passes"] for one in serial if one["status"] != "skipped")


def test_batches_are_shared_up_to_textattack_s_size_in_the_calling_thread():
    calls = []

    def model(texts):
        calls.append((len(texts), threading.current_thread()))
        return toys.keywords(texts)

    results(model, concurrency=1)
    serial, calls[:] = list(calls), []
    results(model)
    assert sum(size for size, _ in calls) == sum(size for size, _ in serial)
    assert len(calls) < 0.6 * len(serial)
    assert max(size for size, _ in calls) <= 32
    assert {thread for _, thread in calls} == {threading.current_thread()}


def test_the_victim_s_meter_has_the_total():
    serial, shared = OwnClassifier(), OwnClassifier()
    results(serial, concurrency=1)
    results(shared, concurrency=8)
    assert serial.meter.passes == shared.meter.passes == sum(shared.sizes)
    assert len(shared.sizes) < len(serial.sizes)


def test_an_example_is_charged_its_share_of_the_time():
    def slow(texts):
        time.sleep(0.01 * len(texts))
        return toys.keywords(texts)

    started = time.perf_counter()
    found = textattack_probe.check(slow, ROWS, threats="noise").results()
    assert sum(one.seconds for one in found) < time.perf_counter() - started
    assert all(one.seconds >= 0.009 * one.passes for one in found)


def test_one_example_s_error_spoils_no_other():
    assert [one["id"] for one in results(toys.raises_on_row_three, threats="typos:1") if one["error"]] == ["2"]


@pytest.mark.slow
@pytest.mark.parametrize("in_a_thread", [False, True])
def test_one_example_s_hang_spoils_no_other(in_a_thread):
    def hangs(texts):
        while any(text.startswith("su") and text != "superb three" for text in texts):
            time.sleep(0.01)
        return toys.keywords(texts)

    def run():
        return [one["gap"] for one in results(hangs, ROWS[:3], threats="typos:1", max_seconds=1)]

    with ThreadPoolExecutor() as pool:
        assert (pool.submit(run).result() if in_a_thread else run()) == [None, None, "time"]


def test_a_stock_recipe_draws_the_same_random_numbers(audit, stored, tmp_path):
    for count in (1, 4):
        audit("keywords", "--attack", "deepwordbug", "--concurrency", count, out=f"run{count}")
    assert stored(tmp_path / "run4") == stored(tmp_path / "run1")


def test_ray_takes_no_concurrency(check):
    assert "Give one of them" in check("keywords", "--workers", 2, "--concurrency", 4).err
