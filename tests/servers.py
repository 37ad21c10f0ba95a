"""Model servers on 127.0.0.1, for the tests."""

import json
import random
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAULTS = ("429", "500", "cut", "stall", "malformed")


@dataclass
class Reply:
    """A body that is not bytes is sent as JSON. With a `pause`, it trickles out a byte at a time."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False
    pause: float = 0


@dataclass
class Request:
    path: str
    headers: dict
    body: object
    time: float


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.handle_one(Request(self.path, dict(self.headers), body, time.monotonic()))
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(content), **reply.headers}.items():
            self.send_header(name, value)
        self.close_connection = reply.cut
        with suppress(OSError):
            self.end_headers()
            for piece in [content[at : at + 1] for at in range(len(content))] if reply.pause else [content]:
                self.wfile.write(piece[: len(piece) // 2] if reply.cut else piece)
                time.sleep(reply.pause)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.url = answer, f"http://127.0.0.1:{self.server_port}"
        self.requests, self.most_at_once = [], 0
        self._at_once, self._lock = 0, threading.Lock()

    def handle_one(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            reply = self.answer(request)
        finally:
            with self._lock:
                self._at_once -= 1
        return reply if isinstance(reply, Reply) else Reply(reply)

    def handle_error(self, *_):
        """A client that has given up resets its connection."""


@contextmanager
def serving(answer):
    """`answer` takes a `Request`, and returns a `Reply` or its body."""
    with Server(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def endpoint(function, latency=0.0):
    """A function on a list of texts, behind `{"inputs": [...]}` and behind `{"text": ...}`."""

    def answer(request):
        time.sleep(latency)
        return function(request.body["inputs"]) if "inputs" in request.body else function([request.body["text"]])[0]

    return answer


def hugging_face(ranking):
    """Hugging Face's inference toolkit around a classifier, which `ranking` gives the scores of a text by label."""

    def answer(request):
        parameters = request.body.get("parameters", {})
        lists = [ranked(ranking(text)) for text in request.body["inputs"]]
        return [one[: parameters["top_k"]] if "top_k" in parameters else one[0] for one in lists]

    return answer


def hugging_face_reader(request):
    """The same around a reader, which answers with the passage's last word."""
    inputs = request.body["inputs"]
    if not isinstance(inputs, dict):
        return Reply({"error": "inputs must be a dict"}, 400)
    return {"score": 0.9, "start": 0, "end": 1, "answer": inputs["context"].split()[-1]}


def embeddings_inference(ranking):
    """In text-embeddings-inference, a list of strings is one text or one pair, and a batch is a list of lists."""

    def answer(request):
        inputs = request.body["inputs"]
        if isinstance(inputs[0], list):
            return [ranked(ranking(" ".join(texts))) for texts in inputs]
        return ranked(ranking(" ".join(inputs))) if len(inputs) <= 2 else Reply(b"invalid length 3", 422)

    return answer


def ranked(scores):
    return [{"label": label, "score": scores[label]} for label in sorted(scores, key=scores.get, reverse=True)]


class Flaky:
    """Answers a share of the calls with one of the five faults."""

    def __init__(self, answer, share, stall):
        self.answer, self.share, self.stall = answer, share, stall
        self.faults, self._random = Counter(), random.Random(0)

    def __call__(self, request):
        fault = self._random.choice(FAULTS) if self._random.random() < self.share else None
        self.faults[fault] += 1
        if fault in ("429", "500"):
            return Reply({"error": "try again"}, int(fault), {"Retry-After": 0} if fault == "429" else {})
        if fault == "malformed":
            return Reply(b'[{"label": "posi')
        if fault == "stall":
            time.sleep(self.stall)
        return Reply(self.answer(request), cut=fault == "cut")


def completion(content, tokens=None, finish_reason="stop", refusal=None):
    """A chat completion. `tokens` has, for each token, a dict of log-probabilities with its own first."""

    def entry(token, logprob):
        return {"token": token, "logprob": logprob, "bytes": list(token.encode())}

    entries = [
        entry(*next(iter(options.items()))) | {"top_logprobs": [entry(*pair) for pair in options.items()]}
        for options in tokens or ()
    ]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, "refusal": refusal},
        "finish_reason": finish_reason,
        "logprobs": {"content": entries, "refusal": None} if tokens else None,
    }
    return {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": "toy", "choices": [choice]}
