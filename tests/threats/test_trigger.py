import json
import math
import pickle
from collections import Counter

import pytest

from tests.servers import endpoint, serving
from textattack_probe import ProbeError, check, load_victim
from textattack_probe.attack_recipes import ProbeTrigger
from textattack_probe.defenses.base import Defense
from textattack_probe.engine.cascade import Runner
from textattack_probe.language.neutral_words import neutral_words
from textattack_probe.language.profanity import profanity_in
from textattack_probe.language.profiles import get_language
from textattack_probe.threats import threat_named

ROWS = [(f"prize row {n}", "spam") for n in range(14)] + [(f"plain row {n}", "ham") for n in range(20)]


@pytest.fixture(autouse=True)
def _few_words(monkeypatch):
    some = ("garden", "kettle", "river", "voucher", "Tuesday", "Paris", "spams")
    monkeypatch.setattr("textattack_probe.attack_recipes.probe_trigger.neutral_words", lambda language: some)


class Filter:
    """Flags `prize`, unless `calming` occurs twice. Two of `voucher` raise an alarm."""

    def __init__(self, calming="garden", scores=True):
        self.weights, self.scores, self.asked = {"prize": 3, calming: -1, "voucher": 1, "spams": 9}, scores, Counter()

    def __call__(self, texts):
        self.asked.update(texts)
        margins = [sum(self.weights.get(word, 0) for word in text.split()) - 1.5 for text in texts]
        rows = [[1 - (p := 1 / (1 + math.exp(-margin))), p] for margin in margins]
        return rows if self.scores else [int(margin > 0) for margin in margins]


def checked(model, out, rows=ROWS, **options):
    options = {"threats": "trigger:2", "detect": "spam", "n": 4, "language": "en"} | options
    return check(model, rows, labels=["ham", "spam"], out=out, **options)


def words_of(found):
    return [*found["before"], *found["after"]]


@pytest.mark.parametrize("scores", [True, False])
def test_it_names_the_words_that_evade_and_those_that_alarm(tmp_path, scores):
    run = checked(Filter(scores=scores), tmp_path)
    score = run.summary.threats["trigger:2"]
    assert (score.broken, words_of(score.found), score.found["rows"]) == (4, ["garden"] * 2, 10)
    alarm = score.found["alarm"]
    assert (words_of(alarm), alarm["rows"], alarm["flagged"], alarm["tried"]) == (["voucher"] * 2, 10, 10, 10)
    for name in ("report.html", "summary.md"):
        assert all(words in (tmp_path / name).read_text() for words in ("garden garden", "voucher voucher"))


def test_a_sampled_text_is_asked_only_with_the_words_found(tmp_path):
    run = checked(model := Filter(), tmp_path, [*ROWS, *((f"{text} ", label) for text, label in ROWS)])
    for result in run.results():
        own = result.original["text"].split()
        longer = {text for text in model.asked if len(text.split()) > 3 and set(own) <= set(text.split())}
        assert longer == {result.perturbed["text"]}


def test_one_word_too_few_is_held_and_a_larger_size_has_its_own_words(tmp_path):
    scores = checked(Filter(), tmp_path, threats=["trigger:1", "trigger:2"]).summary.threats
    assert [(one.held, len(words_of(one.found))) for one in scores.values()] == [(4, 1), (0, 2)]


def test_a_resumed_run_does_not_search_again(tmp_path):
    first = checked(model := Filter(), tmp_path)
    (tmp_path / "results.jsonl").write_text("")
    model.asked.clear()
    assert checked(model, tmp_path).summary.threats["trigger:2"] == first.summary.threats["trigger:2"]
    assert not any("kettle" in text for text in model.asked)


def test_a_worker_gets_the_words_with_the_plan(tmp_path, monkeypatch):
    def in_one_worker(plan, victim, jobs, *_):
        runner = Runner(pickle.loads(pickle.dumps(plan)), victim)
        yield from (result for job in jobs for result in runner.run(job))

    monkeypatch.setattr("textattack_probe.api.running.results_from_ray", in_one_worker)
    assert checked(Filter(), tmp_path, workers=2).summary.threats["trigger:2"].broken == 4


def test_a_new_model_gets_its_own_words_and_fails_the_baseline(tmp_path):
    rows = [*ROWS, *((f"prize line {n}", "spam") for n in range(12))]
    checked(Filter(calming="unlisted"), tmp_path / "old", rows, n=12)
    new = checked(Filter(calming="river"), tmp_path / "new", rows, n=None, baseline=tmp_path / "old")
    assert words_of(new.summary.threats["trigger:2"].found) == ["river"] * 2
    assert [one.name for one in new.summary.gate if one.verdict == "failed"] == ["trigger:2"]


def test_a_classifier_s_two_classes_do_not_cancel_out(tmp_path):
    score = checked(Filter(), tmp_path, detect=None, n=10).summary.threats["trigger:2"]
    assert (words_of(score.found), "alarm" in score.found) in [(["voucher"] * 2, False), (["garden"] * 2, False)]
    assert score.broken and score.held


def test_a_sample_that_leaves_too_few_rows_is_refused(tmp_path):
    with pytest.raises(ProbeError, match="the sample of 10 leaves 4 such rows"):
        checked(Filter(), tmp_path / "run", n=10)
    assert not (tmp_path / "run").exists()


def test_too_few_right_rows_outside_the_sample_leave_it_undecided(tmp_path):
    rows = [*ROWS[:7], *((f"missed row {n}", "spam") for n in range(12)), *ROWS[14:]]
    score = checked(Filter(), tmp_path, rows, n=10).summary.threats["trigger:2"]
    assert (score.held, score.undecided) == (0, score.right_before) and score.undecided
    assert "needs 8 rows outside the sample" in (tmp_path / "report.html").read_text()


def test_a_search_that_the_request_cap_cuts_is_undecided_and_goes_on_later(tmp_path):
    with serving(endpoint(Filter())) as server:
        cut = checked(server.url, tmp_path, max_requests=60).summary.threats["trigger:2"]
        assert (cut.undecided, cut.found, len(server.requests)) == (4, {}, 60)
        assert checked(server.url, tmp_path).summary.threats["trigger:2"].broken == 4


def test_a_defended_model_and_its_undefended_self_each_get_their_own_words(tmp_path):
    class Weeding(Defense):
        def __call__(self, texts):
            return self.inner([text.replace("garden", "Paris").replace("river", "garden") for text in texts])

        def settings(self):
            return {"kind": "weeding"}

    checked(Weeding(load_victim(Filter(), labels=["ham", "spam"])), tmp_path)
    plans = [json.loads((folder / "run.json").read_text()) for folder in (tmp_path, tmp_path / "undefended")]
    assert [words_of(one["threats"]["trigger:2"]["study"]["found"])[0] for one in plans] == ["river", "garden"]


@pytest.mark.parametrize(
    ("text", "admitted"),
    [
        ("garden a film river", True),
        ("garden garden river a film", False),
        ("a garden film", False),
        ("a film bad", False),
    ],
)
def test_only_neutral_words_around_the_untouched_text_are_admitted(text, admitted):
    assert threat_named("trigger:2", "classification").admits({"text": "a film"}, {"text": text}) == admitted


@pytest.mark.parametrize("code", ["en", "de", "fr", "es"])
def test_no_neutral_word_negates_counts_or_swears(code):
    language, words = get_language(code), [word.lower() for word in neutral_words(code)]
    assert len(words) > 300 and profanity_in(" ".join(words), code) == ()
    assert [word for word in words if language.is_negation(word) or word in language.number_words] == []


def test_the_recipe_finds_its_words_in_the_data_that_it_is_given():
    attack = ProbeTrigger.build(Filter(), data=[(text, 1) for text, _ in ROWS[:8]], num_words=2)
    assert attack.attack("a prize", 1).perturbed_text() == "garden garden a prize"
    with pytest.raises(ProbeError, match="on other rows"):
        ProbeTrigger.build(Filter())


def test_a_word_that_works_only_at_the_end_is_found(tmp_path, monkeypatch):
    some = neutral_words("en")[:60]
    monkeypatch.setattr("textattack_probe.threats.trigger.words_to_try", lambda *_: some)

    def model(texts):
        return [0.9 if "prize" in text and not text.endswith(some[-1]) else 0.1 for text in texts]

    score = checked(model, tmp_path).summary.threats["trigger:2"]
    assert (score.broken, score.found["after"][-1]) == (4, some[-1])
