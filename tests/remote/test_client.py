"""Retries, limits and keys."""

import socket
import time
from email.utils import formatdate

import pytest

from tests import toys
from tests.servers import Reply, endpoint
from textattack_probe import ProbeError, load_victim
from textattack_probe.errors import RequestFailed, RunBroke
from textattack_probe.victims.remote import client

KEY = "test-key/0123456789"
ONE = '{"text": "{text}"}'


def in_turn(*replies):
    waiting = list(replies)
    return lambda _: waiting.pop(0) if waiting else [[0.25, 0.75]]


@pytest.mark.parametrize(
    "fault",
    [
        *(Reply({}, status) for status in (408, 429, 500, 502, 503, 504)),
        Reply([[0.25, 0.75]], cut=True),
        Reply(b"[[0.25, "),
        Reply(b"\xff<html>"),
        Reply({"error": "loading"}),
        Reply([None]),
        Reply([[0.5, 0.5]], pause=0.1),
    ],
    ids=str,
)
def test_a_passing_fault_is_tried_again(serve, fault):
    server = serve(in_turn(fault))
    assert load_victim(server.url, timeout=0.4)(["a"]).tolist() == [[0.25, 0.75]]
    assert len(server.requests) == 2


def test_the_waits_grow_and_differ(serve, monkeypatch):
    monkeypatch.setattr(client, "_FIRST_WAIT", 0.25)
    monkeypatch.setattr("tenacity.nap.time", type("Time", (), {"sleep": (waits := []).append}))
    load_victim(serve(in_turn(*[Reply({}, 503)] * 10)).url)(["a"])
    assert all(wait <= min(0.25 * 2**number, 30) for number, wait in enumerate(waits))
    assert len(set(waits)) == 10
    assert sum(waits[5:]) > sum(waits[:2])


def test_retry_after_holds_back_every_request(serve):
    server = serve(in_turn(Reply({}, 429, {"Retry-After": "0.4"})))
    load_victim(server.url, body=ONE, rate=10)(["a", "b", "c"])
    assert server.requests[1].time - server.requests[0].time >= 0.4


def test_retry_after_may_be_a_date_or_nonsense():
    assert client._retry_after(formatdate(time.time() + 60, usegmt=True)) == pytest.approx(60, abs=2)
    assert [client._retry_after(text) for text in ("", "soon", "nan", "inf", "7")] == [0, 0, 0, 0, 7]


def test_a_pause_of_hours_ends_the_run(serve):
    with pytest.raises(RunBroke, match="pause of 7200 seconds"):
        load_victim(serve(in_turn(Reply({}, 429, {"Retry-After": 7200}))).url)(["a"])


def test_the_rate_and_the_concurrency_hold(serve):
    server = serve(endpoint(toys.keywords, latency=0.1))
    load_victim(server.url, body=ONE, concurrency=3)(list("abcdefg"))
    assert server.most_at_once == 3
    started = time.monotonic()
    load_victim(server.url, body=ONE, rate=20)(list("abcdefg"))
    times = sorted(request.time for request in server.requests[7:])
    assert all(sent - started >= number / 20 for number, sent in enumerate(times))
    assert len(times) == 7


def test_a_rejected_text_is_not_sent_again_and_again(serve):
    server = serve(lambda _: Reply({"error": "too long"}, 413))
    with pytest.raises(RequestFailed, match=r"413.*too long"):
        load_victim(server.url)(["a"])
    assert len(server.requests) == 1


def test_a_port_that_nothing_listens_on():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ProbeError, match="server is running"):
            load_victim(f"http://127.0.0.1:{unused.getsockname()[1]}")(["a"])


@pytest.mark.parametrize(
    ("options", "header", "value"),
    [({}, "Authorization", f"Bearer {KEY}"), ({"api_key_header": "X-Key"}, "X-Key", KEY)],
)
def test_a_key_follows_a_redirect_only_on_its_own_server(serve, monkeypatch, options, header, value):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    other = serve(endpoint(toys.keywords))
    own = serve(lambda request: Reply({}, 307, {"Location": "/new" if request.path == "/" else other.url}))
    assert load_victim(own.url, api_key_env="MY_KEY", **options)(["great"]).argmax() == 1
    assert [request.headers[header] for request in own.requests] == [value, value]
    assert KEY not in str(other.requests[0].headers)


def test_a_redirect_that_would_drop_the_body_is_named(serve):
    with pytest.raises(ProbeError, match=r"points to /login\. If"):
        load_victim(serve(lambda _: Reply(b"", 302, {"Location": "/login?session=1"})).url)(["a"])


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 429, 500])
def test_a_key_that_the_server_repeats_is_in_no_message(serve, monkeypatch, status):
    monkeypatch.setenv("TEXTATTACK_PROBE_API_KEY", KEY)
    escaped = KEY.replace("/", "\\/")
    server = serve(lambda _: Reply(f'["bad key {KEY} or {escaped}"]'.encode(), status))
    with pytest.raises((ProbeError, RequestFailed, RunBroke)) as raised:
        load_victim(server.url, labels=["a", "b"])(["a"])
    assert "0123456789" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "options"),
    [
        (f"http://me:{KEY[-10:]}@127.0.0.1/", {}),
        (f"http://127.0.0.1/?api_key={KEY}", {}),
        ("openai:m", {"base_url": f"http://127.0.0.1/v1?token={KEY}", "labels": ["a", "b"]}),
        ("http://127.0.0.1/", {"api_key_env": KEY}),
        ("http://127.0.0.1/", {"api_key_header": f"X-Key: {KEY}"}),
        ("http://127.0.0.1/", {"api_key_env": "TWO_LINES"}),
    ],
)
def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(monkeypatch, url, options):
    monkeypatch.setenv("TWO_LINES", f"{KEY}\nmore")
    with pytest.raises(ProbeError, match="key") as raised:
        load_victim(url, **options)
    assert "0123456789" not in str(raised.value)


def test_another_service_s_key_is_not_sent_to_a_url(serve, monkeypatch):
    for name in ("HF_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    server = serve(endpoint(toys.keywords))
    load_victim(server.url)(["a"])
    assert "Authorization" not in server.requests[0].headers
