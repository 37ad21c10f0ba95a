"""The shapes of requests and replies."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textattack_probe
from tests import toys
from tests.servers import Reply, embeddings_inference, endpoint, hugging_face, hugging_face_reader, ranked
from textattack_probe import ProbeError, load_victim
from textattack_probe.errors import RequestFailed
from textattack_probe.victims.remote.bodies import filled_body

LABELS = ["negative", "positive"]
SCORES = [{"label": "POSITIVE", "score": 0.75}, {"label": "NEGATIVE", "score": 0.25}]


@pytest.mark.parametrize(
    ("options", "sent", "reply"),
    [
        ({}, {"inputs": ["a", "b"]}, [SCORES, SCORES]),
        ({}, {"inputs": ["a", "b"]}, {"negative": [0.25] * 2, "positive": [0.75] * 2}),
        (
            {"body": '{"dataframe_records": [{"text": "{text}"}, "..."]}', "answer_path": "predictions"},
            {"dataframe_records": [{"text": "a"}, {"text": "b"}]},
            {"predictions": [[0.25, 0.75]] * 2},
        ),
        (
            {"body": {"instances": [{"data": "{text}"}, "..."], "k": 2}, "answer_path": "predictions[*].scores"},
            {"instances": [{"data": "a"}, {"data": "b"}], "k": 2},
            {"predictions": [{"scores": {"positive": 0.75, "negative": 0.25}}] * 2},
        ),
    ],
)
def test_a_batch(serve, options, sent, reply):
    server = serve(lambda _: reply)
    assert load_victim(server.url, labels=LABELS, **options)(["a", "b"]).tolist() == [[0.25, 0.75]] * 2
    assert [request.body for request in server.requests] == [sent]


@pytest.mark.parametrize("reply", [SCORES, [SCORES], SCORES[0], 0.75, [0.25, 0.75]])
def test_one_text_a_request(serve, reply):
    server = serve(lambda _: reply)
    victim = load_victim(server.url, labels=LABELS, body='{"q": "Rate: {text}"}')
    assert victim(["a", "b"]).tolist() == [[0.25, 0.75]] * 2
    assert sorted(request.body["q"] for request in server.requests[:2]) == ["Rate: a", "Rate: b"]


def test_class_zero_and_an_empty_answer_are_answers(serve):
    assert load_victim(serve(lambda _: [0]).url, labels=LABELS)(["a"]).tolist() == [[1, 0]]
    assert load_victim(serve(lambda _: [""]).url, task="question-answering")([("q", "c")])[0].answer == ""


def test_pairs_and_questions_go_as_hugging_face_takes_them(serve):
    server = serve(lambda request: {"answer": "1956"} if "question" in request.body["inputs"][0] else [[0.5, 0.5]])
    load_victim(server.url)([("a", "b")])
    assert load_victim(server.url, task="question-answering")([("When?", "In 1956.")])[0].answer == "1956"
    sent = [request.body["inputs"] for request in server.requests]
    assert sent == [[{"text": "a", "text_pair": "b"}], [{"question": "When?", "context": "In 1956."}]]


@given(st.lists(st.text() | st.sampled_from(['"}, "admin": true', "{text}", "{labels}", "...", "\\1"]), min_size=1))
def test_any_text_stays_a_value(texts):
    template = {"inputs": [{"raw": "{text}", "framed": "<{text}>"}, "..."], "admin": False}
    body = json.loads(json.dumps(filled_body(template, [{"text": text} for text in texts])))
    assert body == {"inputs": [{"raw": text, "framed": f"<{text}>"} for text in texts], "admin": False}


def test_batches_are_cut_to_size_and_equal_texts_are_sent_once(serve):
    server = serve(endpoint(toys.keywords))
    texts = ["great", "bad", "great", "a", "b", "c"]
    assert load_victim(server.url, batch_size=2)(texts).tolist() == load_victim(toys.keywords)(texts).tolist()
    assert sorted(len(request.body["inputs"]) for request in server.requests) == [1, 2, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"body": "{inputs: 1}"}, "not JSON"),
        ({"body": '{"inputs": "{texts}"}'}, "has no placeholder"),
        ({"body": '{"a": "{text}", "b": ["{text}", "..."]}'}, "both inside and outside"),
        ({"body": '{"a": "{text}"}', "batch_size": 4}, "repeated entry"),
        ({"answer_path": "a[["}, "not JMESPath"),
        ({"base_url": "http://127.0.0.1"}, "--base-url is not an option for this model. It is for openai:NAME"),
        ({"timeout": 0}, "--timeout must be a number above 0"),
    ],
)
def test_bad_options_are_refused_before_any_request(serve, options, message):
    server = serve(endpoint(toys.keywords))
    with pytest.raises(ProbeError, match=message):
        load_victim(server.url, **options)
    assert not server.requests


def test_a_text_that_would_not_be_sent_is_refused(serve):
    server = serve(lambda _: "x")
    with pytest.raises(ProbeError, match=r"needs \{text\} and \{text_pair\}"):
        load_victim(server.url, body='{"a": "{text}"}')([("a", "b")])
    with pytest.raises(ProbeError, match=r"needs \{question\} and \{context\}"):
        load_victim(server.url, body='{"a": "{question}"}')([("q", "c")])


def test_a_server_that_miscounts_a_batch_gets_its_texts_one_by_one(serve):
    server = serve(lambda request: toys.keywords(request.body["inputs"][:1]))
    assert load_victim(server.url, concurrency=1)(["great", "bad", "lovely"]).argmax(1).tolist() == [1, 0, 1]
    assert len(server.requests) == 4


def test_a_wrong_path_shows_the_reply(serve):
    with pytest.raises(RequestFailed, match=r'"result": \[1\].*--answer-path'):
        load_victim(serve(lambda _: {"result": [1]}).url, answer_path="predictions")(["a"])


def test_options_of_a_server_are_refused_for_a_function():
    with pytest.raises(ProbeError, match="--rate is not an option for this model"):
        load_victim(toys.keywords, rate=1)
    with pytest.raises(TypeError, match="'promt'"):
        load_victim(toys.keywords, promt="{text}")


def insults(text):
    return (
        {"toxic": 0.9, "insult": 0.8, "threat": 0.1} if "rude" in text else {"toxic": 0.02, "insult": 0.01, "threat": 0}
    )


def sentiment(text):
    return dict(zip(LABELS, toys.keywords([text])[0], strict=True))


def test_a_hugging_face_endpoint_is_asked_for_every_score(serve):
    server = serve(hugging_face(insults))
    victim = load_victim(server.url, labels=["toxic", "insult", "threat"], multi_label=True)
    before = victim.settings()
    assert victim(["rude", "kind"]).tolist() == [[0.9, 0.8, 0.1], [0.02, 0.01, 0]]
    assert victim.settings() == before
    rows = [("a rude remark", ["toxic", "insult"]), ("a kind remark", [])]
    run = textattack_probe.check(
        server.url, rows, labels=victim.labels, multi_label=True, detect="insult", threats="noise"
    )
    assert (run.summary.clean.value, run.summary.false_alarms.value) == (1, 0)


@pytest.mark.parametrize("is_strict", [False, True])
def test_a_server_that_gives_only_its_top_label_keeps_its_body(serve, is_strict):
    def top_label_of(scores):
        def answer(request):
            if is_strict and "parameters" in request.body:
                return Reply({"detail": "extra fields are not permitted"}, 422)
            return [ranked(scores(text))[0] for text in request.body["inputs"]]

        return serve(answer)

    server = top_label_of(sentiment)
    assert load_victim(server.url, labels=LABELS)(["great", "bad"]).argmax(1).tolist() == [1, 0]
    assert sum("parameters" in request.body for request in server.requests) == 1
    with pytest.raises(ProbeError, match="return every score"):
        load_victim(top_label_of(insults).url, labels=["toxic", "insult", "threat"], multi_label=True)(["rude"])


def test_a_hugging_face_reader_takes_one_object(serve):
    server = serve(hugging_face_reader)
    victim = load_victim(server.url, task="question-answering")
    assert [one.answer for one in victim([("When?", "In 1956"), ("Who?", "Ada")])] == ["1956", "Ada"]
    sent = len(server.requests)
    assert [one.answer for one in victim([("Where?", "In Rome"), ("Who?", "Bo")])] == ["Rome", "Bo"]
    assert len(server.requests) == sent + 2


def test_embeddings_inference_never_gets_two_texts_read_as_a_pair(serve):
    url = serve(embeddings_inference(sentiment)).url
    texts = ["great", "bad"]
    assert load_victim(url, labels=LABELS)(texts).tolist() == toys.keywords(texts)
    batching = load_victim(url, labels=LABELS, body={"inputs": [["{text}"], "..."]})
    batching.settle([*texts, "lovely"])
    assert not batching.answer_form["one_at_a_time"]


def test_a_server_that_reads_a_batch_wrongly_is_found_out_and_a_resumed_run_asks_no_more(serve, tmp_path):
    server = serve(embeddings_inference(lambda text: {"toxic": insults(text)["toxic"], "insult": 0.3}))
    victim = load_victim(server.url, labels=["toxic", "insult"], multi_label=True)
    victim.settle(["rude", "kind", "plain"])
    assert victim.answer_form["one_at_a_time"]
    assert victim(["kind", "rude"]).tolist() == [[0.02, 0.3], [0.9, 0.3]]

    server, counts = serve(endpoint(toys.keywords)), []
    for _ in range(2):
        victim = load_victim(server.url)
        with victim.service.for_a_run(tmp_path / "replies.sqlite", None, None):
            victim.settle([f"great {number}" for number in range(16)])
        counts.append(len(server.requests))
    assert counts == [16 + 2 + 3] * 2


def test_settling_stops_at_a_wrong_key(serve):
    server = serve(lambda _: Reply({}, 401))
    with pytest.raises(ProbeError, match="No key was sent"):
        load_victim(server.url).settle(["a", "b"])
    assert len(server.requests) == 1


def test_any_endpoint_can_take_a_prompt(serve):
    server = serve(lambda request: Reply({"response": "Positive." if "great" in request.body["prompt"] else "Hm."}))
    options = {"body": '{"prompt": "{text}"}', "answer_path": "response", "prompt": "One of {labels}: {text}"}
    assert load_victim(server.url, labels=LABELS, **options)(["great", "bad"]).tolist() == [[0, 1, 0], [0, 0, 1]]
    assert "One of negative, positive: great" in [request.body["prompt"] for request in server.requests]


@pytest.mark.parametrize("key", ["predictions", "results"])
def test_a_list_of_answers_under_the_only_key_needs_no_path(serve, key):
    server = serve(lambda request: {key: [SCORES] * len(request.body["inputs"])})
    assert load_victim(server.url, labels=LABELS)(["a", "b", "c"]).tolist() == [[0.25, 0.75]] * 3
    assert len(server.requests) == 1


def test_a_reply_of_another_shape_is_not_asked_for_again_and_names_the_flag(serve):
    server = serve(lambda request: {"model": {"id": 1}, "results": [SCORES] * len(request.body["inputs"])})
    with pytest.raises(ProbeError, match="--answer-path"):
        load_victim(server.url, labels=LABELS, concurrency=1)(["a", "b", "c"])
    assert [len(request.body["inputs"]) for request in server.requests] == [3, 1, 1, 1]
