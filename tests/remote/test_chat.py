"""OpenAI's chat completions protocol."""

import json
import math

import pytest

import textattack_probe
from tests import toys
from tests.servers import Reply, completion
from textattack_probe import ProbeError, load_victim
from textattack_probe.errors import RequestFailed

LABELS = ["negative", "positive"]
PROMPT = 'Reply as {"label": ...}, one of {labels}. Is it great? <<{text}>>'


def chat(server, **options):
    return load_victim("openai:toy", base_url=f"{server.url}/v1/", **{"prompt": PROMPT, "labels": LABELS} | options)


def text_in(request):
    return request.body["messages"][-1]["content"].partition("<<")[2].removesuffix(">>")


def test_the_request_and_the_scores(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    tokens = [{"Positive": math.log(0.5), " positive": math.log(0.1), "Neg": math.log(0.2), "I": -2}, {".": 0}]
    server = serve(lambda _: completion("Positive.", tokens))
    assert chat(server, system_prompt="Be brief.")(["a {labels}"])[0].tolist() == pytest.approx([0.25, 0.75, 0])
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer none")
    assert request.body == {
        "model": "toy",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {
                "role": "user",
                "content": 'Reply as {"label": ...}, one of negative, positive. Is it great? <<a {labels}>>',
            },
        ],
        "temperature": 0,
        "max_tokens": 64,
        "logprobs": True,
        "top_logprobs": 20,
    }


def test_the_body_adds_replaces_and_removes_fields(serve):
    server = serve(lambda _: completion("negative"))
    chat(server, body={"temperature": None, "logprobs": None, "max_completion_tokens": 9, "seed": 1})(["a"])
    assert server.requests[0].body.keys() == {"model", "messages", "max_completion_tokens", "seed"}


@pytest.mark.parametrize(
    "reply",
    [
        completion(None, refusal="No."),
        completion("positive", finish_reason="content_filter"),
        completion("I can't say if it is positive.", [{"I": -0.1, "positive": -3}]),
        completion("", finish_reason="length"),
        Reply({"error": {"code": "content_filter"}}, 400),
    ],
)
def test_a_refusal_is_an_abstention(serve, notices, reply):
    assert chat(serve(lambda _: reply))(["a"]).tolist() == [[0, 0, 1]]


def test_fields_that_the_server_names_are_changed_once(serve):
    def picky(request):
        complaints = {
            "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "logprobs": "logprobs is not supported with this model",
            "temperature": "'temperature' does not support 0",
        }
        complaint = next((text for name, text in complaints.items() if name in request.body), None)
        return Reply({"error": {"message": complaint}}, 400) if complaint else completion("positive")

    victim = chat(server := serve(picky))
    assert victim(["a"]).tolist() == victim(["b"]).tolist() == [[0, 1, 0]]
    assert len(server.requests) == 5
    assert server.requests[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_a_complaint_about_one_text_changes_no_field(serve):
    server = serve(lambda one: Reply(one.body, 400) if text_in(one) == "long" else completion("positive"))
    victim = chat(server)
    with pytest.raises(RequestFailed, match="400"):
        victim(["long"])
    victim(["short"])
    assert server.requests[-1].body["top_logprobs"] == 20


def test_a_stream_that_was_not_asked_for(serve):
    def stream(*choices):
        lines = [json.dumps({"choices": [choice]}) for choice in choices]
        return Reply(
            "".join(f"data: {line}\n\n" for line in lines).encode(), headers={"Content-Type": "text/event-stream"}
        )

    pieces = [{"delta": {"role": "assistant"}}, {"delta": {"content": "Posi"}}, {"delta": {"content": "tive"}}]
    replies = [stream(*pieces[:2]), stream(*pieces, {"delta": {}, "finish_reason": "stop"})]
    assert chat(serve(lambda _: replies.pop(0)))(["a"]).tolist() == [[0, 1, 0]]


def test_a_check_counts_abstentions_apart_and_never_touches_the_template(serve, check, summary, tmp_path):
    def answer(request):
        text = text_in(request)
        if "two" in text:
            return completion("Positive." if "lovely" in text else "Sorry, I cannot read that.")
        return completion(json.dumps({"label": toys.names_only([text])[0]}))

    server = serve(answer)
    (data := tmp_path / "named.csv").write_text("text,label\ngreat one,positive\nlovely two,positive\nbad,negative\n")
    (prompt := tmp_path / "prompt.txt").write_bytes(b"\xef\xbb\xbf" + PROMPT.encode() + b"\r\n")
    done = check("openai:toy", "--base-url", server.url, "--prompt", prompt, "--max-queries", 200, data=data)
    score = summary()["threats"]["typos:1"]
    assert (done.status, score["broken"], score["wrong"]["value"]) == (0, 2, pytest.approx(1 / 3))
    opening = 'Reply as {"label": ...}, one of negative, positive. Is it great? <<'
    assert {one.body["messages"][0]["content"].partition("<<")[0] + "<<" for one in server.requests} == {opening}


def test_a_reader_in_whole_sentences(serve):
    server = serve(lambda one: completion("I don't know." if "WHEN" in str(one.body) else "It happened in 1956."))
    rows = [{"question": "When?", "context": "Ada moved in 1956.", "answers": ["1956"]}]
    run = textattack_probe.check("openai:toy", rows, base_url=server.url, threats="noise")
    assert (run.summary.score, run.summary.clean.value) == ("Answer rate", 1)
    assert run.results()[0].output == ""
    assert any("our own prompt" in warning for warning in run.summary.warnings)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": None}, "needs the names of two or more classes"),
        ({"labels": ["Spam", "spam"]}, "needs the names of two or more classes"),
        ({"prompt": "Classify this."}, "neither a template nor a file"),
        ({"multi_label": True}, "gives one class"),
        ({"body": {"messages": []}}, "--system-prompt"),
        ({"answer_path": "a"}, "not an option for this model. It is for a URL"),
    ],
)
def test_bad_options(serve, options, message):
    with pytest.raises(ProbeError, match=message):
        chat(serve(lambda _: completion("")), **options)
