"""Whole checks and audits of a server."""

import re
import shlex
from collections import Counter

import pytest

import textattack_probe
from tests import toys
from tests.servers import Flaky, Reply, endpoint

ONE = ("--body", '{"text": "{text}"}')
KEY = "test-key-0123456789"


@pytest.fixture
def few(tmp_path):
    """Two rows that one typo breaks, and one that holds."""
    path = tmp_path / "few.csv"
    path.write_text("text,label\ngreat one,1\nlovely two,1\nbad,0\n")
    return path


def texts_sent(server):
    return Counter(text for one in server.requests for text in one.body.get("inputs") or [one.body["text"]])


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(), ONE], ids=["batched", "single"])
def test_a_flaky_server_gives_the_function_s_results(serve, check, few, stored, summary, tmp_path, shape):
    server = serve(flaky := Flaky(endpoint(toys.keywords), share=0.2, stall=1.5))
    threats = ("--threat", "noise", "--threat", "typos:2")
    assert check(server.url, *threats, *shape, "--timeout", 1, data=few).status == 0
    check("keywords", *threats, "--concurrency", 1, data=few, out="local")
    assert stored(tmp_path / "run") == stored(tmp_path / "local")
    assert [score["undecided"] for score in summary()["threats"].values()] == [0, 0]
    assert flaky.faults.total() - flaky.faults[None] >= 5


@pytest.mark.parametrize(("status", "cause"), [(401, "No key was sent"), (404, "Check the URL")])
@pytest.mark.parametrize("after", [0, 25])
def test_a_401_or_a_404_stops_the_run_at_once(serve, check, tmp_path, status, cause, after):
    working = endpoint(toys.keywords)
    server = serve(lambda request: working(request) if len(server.requests) <= after else Reply({}, status))
    done = check(server.url, "--concurrency", 2, "--fail-under", 0)
    assert (done.status, str(status) in done.err, cause in done.err) == (2, True, True)
    assert len(server.requests) <= after + 2
    assert (tmp_path / "run").exists() == bool(after)
    assert not (tmp_path / "run/summary.json").exists()


def test_an_outage_stops_the_run_and_the_same_command_finishes_it(serve, check, few, summary):
    working, state = endpoint(toys.keywords), {"down": True}
    server = serve(lambda one: Reply({}, 503) if state["down"] and len(server.requests) > 20 else working(one))
    done = check(server.url, data=few)
    assert (done.status, "Run the same command later" in done.err) == (3, True)
    state["down"] = False
    assert check(server.url, data=few).status == 0
    assert (summary()["threats"]["typos:1"]["broken"], summary()["errors"]) == (2, 0)


def test_the_cap_leaves_undecided_and_a_resumed_run_pays_for_nothing_twice(
    serve, check, few, stored, summary, tmp_path
):
    whole, server = serve(endpoint(toys.keywords)), serve(endpoint(toys.keywords))
    check(whole.url, *ONE, data=few, out="whole")
    done = check(server.url, *ONE, "--max-requests", 60, "--fail-under", 0.3, data=few)
    assert (done.status, len(server.requests)) == (4, 60), done.err
    assert "reached --max-requests" in done.out
    assert (summary()["threats"]["typos:1"]["held"], summary()["errors"]) == (0, 0)

    assert check(server.url, *ONE, "--fail-under", 0.3, data=few).status == 0
    assert stored(tmp_path / "run") == stored(tmp_path / "whole")
    # The sampled texts, their damaged copies and the stored successes are asked again, to confirm the model.
    repeated = texts_sent(server) - texts_sent(whole)
    assert {"great one", "lovely two", "bad"} <= repeated.keys()
    assert (set(repeated.values()), len(repeated) <= 7) == ({1}, True)


@pytest.mark.parametrize("model", [toys.keywords, toys.numbers_only])
def test_the_forecast_is_a_bound(serve, check, few, model):
    server = serve(endpoint(model))
    done = check(server.url, "--threat", "noise", "--threat", "typos:2", data=few)
    most = int(re.search(r"can make up to ([\d,]+) requests", done.err)[1].replace(",", ""))
    assert 100 < texts_sent(server).total() <= most
    assert f"{len(server.requests):,} requests were made" in done.err


def test_a_success_is_asked_afresh_and_not_from_the_cache(serve, check, few, summary):
    seen = set()

    def wrong_only_once(texts):
        rows = [
            [0.1, 0.9] if text in seen or text.endswith(("great one", "lovely two")) else [0.9, 0.1] for text in texts
        ]
        seen.update(texts)
        return rows

    few.write_text("text,label\ngreat one,1\nlovely two,1\n")
    check(serve(endpoint(wrong_only_once)).url, data=few)
    assert [summary()["threats"]["typos:1"][state] for state in ("broken", "undecided")] == [0, 2]


@pytest.mark.parametrize("model", [toys.keywords, toys.numbers_only])
def test_another_model_behind_the_same_url_is_refused(serve, check, few, model):
    server = serve(endpoint(model))
    assert check(server.url, data=few).status == 0
    server.answer = endpoint(toys.forgiving if model is toys.keywords else lambda texts: [1] * len(texts))
    done = check(server.url, data=few)
    assert (done.status, "What has changed: the model" in done.err) == (2, True)


def test_a_text_that_the_server_rejects_spoils_no_other_example(serve, check, stored, tmp_path):
    working = endpoint(toys.keywords, latency=0.002)
    server = serve(lambda one: Reply("no", 422) if "three" in str(one.body) else working(one))
    check(server.url, "--threat", "noise", "--concurrency", 2)
    assert [row["id"] for row in stored(tmp_path / "run") if row["error"]] == ["2"]


def test_an_unusable_answer_is_not_served_from_the_cache(serve, check, few, summary):
    server = serve(endpoint(lambda texts: [{} if text == "BAD" else toys.keywords([text])[0] for text in texts]))
    check(server.url, "--threat", "noise", data=few)
    assert summary()["errors"] == 1
    server.answer = endpoint(toys.keywords)
    check(server.url, "--threat", "noise", data=few)
    assert summary()["errors"] == 0


def test_the_key_reaches_no_file_and_no_output(serve, check, few, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    working = endpoint(toys.keywords)
    server = serve(lambda one: Reply(one.headers, 400) if "BAD" in str(one.body) else working(one))
    done = check(server.url, "--threat", "noise", "--api-key-env", "MY_KEY", data=few)
    assert "Bearer [key]" in done.out
    assert KEY not in done.out + done.err
    assert [path for path in (tmp_path / "run").iterdir() if KEY.encode() in path.read_bytes()] == []


def test_a_damaged_cache_is_named(serve, check, few, tmp_path):
    server = serve(endpoint(toys.keywords))
    check(server.url, "--threat", "noise", data=few)
    (tmp_path / "run/replies.sqlite").write_text("not a database, but long enough to have a header")
    done = check(server.url, "--threat", "noise", data=few)
    assert (done.status, "replies.sqlite is damaged" in done.err) == (2, True)


def test_the_suggested_command_and_a_config_file_carry_the_options(serve, check, cli, summary, tmp_path):
    server = serve(lambda request: {"out": toys.keywords([request.body["q"]])[0]})
    config = tmp_path / "probe.toml"
    config.write_text('answer-path = "out"\nbody = {q = "{text}"}\n')
    done = check(server.url, "--threat", "noise", "--config", config)
    command = shlex.split(done.out.partition("Next:")[2].splitlines()[1])
    cli(*command[1:])
    assert summary("run-next")["threats"] == summary()["threats"]


def test_detectors_audits_and_transfer(serve, check, audit, cli, few, summary, tmp_path):
    url = serve(endpoint(toys.keywords)).url
    check(url, "--detect", "1", data=few)
    assert (summary()["threats"]["typos:1"]["value"], summary()["false_alarms"]["value"]) == (0, 0)
    assert "can make up to" in audit(url, data=few, out="audit").err
    assert summary("audit")["worst_case"]["upper"] == pytest.approx(1 / 3)
    assert "33.3%" in cli("transfer", tmp_path / "audit", "--model", url).out


def test_what_does_not_go_together_is_refused(serve, check, cli, few, tmp_path):
    server = serve(endpoint(toys.keywords))
    assert "Use --concurrency" in check(server.url, "--workers", 2).err
    assert "--max-requests is for a URL" in check("keywords", "--max-requests", 5).err
    assert "cannot store a server" in cli("defend", "explicit", server.url, few, "--out", tmp_path / "defended").err
    assert not server.requests


def test_a_loaded_victim_works_again_after_a_run_that_was_stopped(serve):
    server = serve(lambda _: Reply({}, 401))
    victim = textattack_probe.load_victim(server.url, labels=["0", "1"])
    with pytest.raises(textattack_probe.ProbeError, match="401"):
        textattack_probe.check(victim, [("great", 1)], threats="noise")
    server.answer = endpoint(toys.keywords)
    assert textattack_probe.check(victim, [("great", 1)], threats="noise").summary.clean.value == 1


def test_a_changed_server_is_noticed_on_any_sampled_text(serve, tmp_path):
    rows, words = (
        [(f"{word} film {n}", int(word == "great")) for word in ("great", "dull") for n in range(30)],
        {"great"},
    )
    server = serve(endpoint(lambda texts: [int(bool(words & set(text.split()))) for text in texts]))
    textattack_probe.check(server.url, rows, threats="noise", out=tmp_path)
    with pytest.raises(textattack_probe.ProbeError, match="--max-requests is too low"):
        textattack_probe.check(server.url, rows, threats="noise", out=tmp_path, max_requests=3)
    words.add("17")
    with pytest.raises(textattack_probe.ProbeError, match="What has changed: the model"):
        textattack_probe.check(server.url, rows, threats="noise", out=tmp_path)
