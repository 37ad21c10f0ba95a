"""Posts JSON to one URL, and tries again what may only have been bad luck."""

import json
import math
import random
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx
import tenacity

from textattack_probe.errors import ProbeError, RequestFailed, RunBroke, describe_error
from textattack_probe.utils.notices import one_line
from textattack_probe.victims.remote.credentials import Credentials
from textattack_probe.victims.remote.limits import Limits

Value = TypeVar("Value")

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 30.0
# A server that has never answered is more likely set up wrongly than unlucky.
_TRIES_AT_FIRST, _TRIES, _TRIES_WHILE_BUSY = 4, 8, 12
_LONGEST_RETRY_AFTER = 900
_MOST_REDIRECTS = 5
_LARGEST_REPLY = 64 * 2**20
_BUSY = (429, 502, 503, 529)
_NEVER_WORKS = (401, 402, 404, 405, 407)
# tenacity's random waits would draw from the generator that stock recipes are seeded by.
_JITTER = random.SystemRandom()


class Rejected(RequestFailed):
    """The server will not take this request, however often it is sent."""

    def __init__(self, message: str, reply: str) -> None:
        super().__init__(message)
        self.reply = reply


class BadReply(RequestFailed):
    """A reply that does not hold the answers."""


class _Transient(RequestFailed):
    """A stall, a cut connection or an error in the server."""


class _Busy(_Transient):
    """The whole server is overloaded."""


class _Away(_Transient):
    """Nothing takes the connection."""


class Client:
    """`timeout` is for a whole reply. Its `limits` are stopped by an answer that every later request would get too."""

    def __init__(self, url: httpx.URL, credentials: Credentials, timeout: float) -> None:
        self.url, self._credentials, self._timeout = url, credentials, timeout
        self._answered = 0
        headers = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "textattack-probe"}
        self._http = httpx.Client(
            headers=headers,
            timeout=timeout,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
        )

    def post(self, body: object, read: Callable[[object], Value], limits: Limits) -> Value:
        """Return what `read` makes of the reply's JSON. `read` may raise `BadReply`."""
        content, answered = json.dumps(body).encode(), self._answered
        longest_wait = tenacity.wait_exponential(multiplier=_FIRST_WAIT, max=_LONGEST_WAIT)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((_Transient, BadReply)),
            stop=self._has_tried_enough,
            wait=lambda state: _JITTER.uniform(0, longest_wait(state)),
            reraise=True,
        )
        try:
            value: Value = retrying(lambda: read(self._exchange(content, limits)))
        except (_Transient, BadReply) as error:
            if isinstance(error, _Busy | _Away) and self._answered == answered:
                raise self._outage(error) from None
            raise RequestFailed(self._credentials.struck_from_message(str(error))) from None
        self._answered += 1
        return value

    def _has_tried_enough(self, state: tenacity.RetryCallState) -> bool:
        error = state.outcome and state.outcome.exception()
        if isinstance(error, _Busy) or (isinstance(error, _Away) and self._answered):
            return state.attempt_number >= _TRIES_WHILE_BUSY
        return state.attempt_number >= (_TRIES if self._answered else _TRIES_AT_FIRST)

    def _outage(self, error: Exception) -> Exception:
        if isinstance(error, _Away) and not self._answered:
            return Unreachable(f"{error} Check the URL, and that the server is running.")
        return Outage(
            f"{error} It has stayed so through {_TRIES_WHILE_BUSY} tries. Run the same command later to go on."
        )

    def _exchange(self, content: bytes, limits: Limits) -> object:
        url, headers = self.url, self._credentials.headers
        for _ in range(_MOST_REDIRECTS):
            limits.take_turn()
            response, text = self._send(url, headers, content)
            if response.status_code not in (307, 308) or response.next_request is None:
                break
            url = response.next_request.url
            # httpx would drop only the header Authorization.
            if (url.scheme, url.host, url.port) != (self.url.scheme, self.url.host, self.url.port):
                headers = {}
        if not response.is_success:
            raise self._failure(response, text, limits)
        text = self._credentials.struck_from_answer(text)
        parse = _events if "text/event-stream" in response.headers.get("Content-Type", "") else json.loads
        try:
            return parse(text)
        except (ValueError, RecursionError):
            raise BadReply(f"{self.url} answered with something that is not JSON: {self._gist(text)}") from None

    def _send(self, url: httpx.URL, headers: dict[str, str], content: bytes) -> tuple[httpx.Response, str]:
        deadline, pieces, size = time.monotonic() + self._timeout, [], 0
        try:
            with self._http.stream("POST", url, content=content, headers=headers) as response:
                # httpx's own time-out is for each read, which a trickle never reaches.
                for piece in response.iter_text():
                    pieces.append(piece)
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                    if (size := size + len(piece)) > _LARGEST_REPLY:
                        raise RequestFailed(f"{self.url} sent a reply of more than {_LARGEST_REPLY >> 20} MiB.")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise _Away(f"Cannot reach {self.url} ({self._gist(describe_error(error))}).") from None
        except httpx.TimeoutException:
            raise _Transient(f"{self.url} did not answer within --timeout, {self._timeout:g} seconds.") from None
        except httpx.HTTPError as error:
            raise _Transient(f"The request to {self.url} failed ({self._gist(describe_error(error))}).") from None
        return response, "".join(pieces)

    def _failure(self, response: httpx.Response, text: str, limits: Limits) -> Exception:
        status = response.status_code
        opening = f"{self.url} answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
        message = f"{opening}: {self._gist(text)}" if text.strip() else f"{opening}."
        if response.is_redirect:
            target = self._gist(response.headers.get("Location", "").partition("?")[0])
            return Unreachable(f"{opening}, and points to {target}. If that is your model, give it as the URL.")
        if status == 401:  # Servers quote a part of the key here.
            return Unreachable(f"{opening}. {self._credentials.advice}")
        # Later on, a 403 may be a firewall's answer to one text.
        if status == 403 and not self._answered:
            return Unreachable(f"{message} {self._credentials.advice}")
        if status in _NEVER_WORKS:
            return Unreachable(f"{message} Check the URL and the model's name." if status in (404, 405) else message)
        if status < 500 and status not in (408, 409, 425, 429):
            return Rejected(message, text)
        if (pause := _retry_after(response.headers.get("Retry-After", ""))) > _LONGEST_RETRY_AFTER:
            return Outage(f"{message} It asks for a pause of {pause:.0f} seconds. Run the same command after that.")
        limits.hold_all(pause)
        return _Busy(message) if status in _BUSY else _Transient(message)

    def _gist(self, text: str) -> str:
        return one_line(" ".join(self._credentials.struck_from_message(text).split()))[:300]


class Unreachable(ProbeError):
    """No request can work until the user changes something."""


class Outage(RunBroke):
    """No request can work for now."""


def _events(stream: str) -> list[object]:
    """Some servers stream their reply unasked, as `transformers serve` does before version 5."""
    data = (line.removeprefix("data:").strip() for line in stream.split("\n") if line.startswith("data:"))
    return [json.loads(one) for one in data if one != "[DONE]"]


def _retry_after(header: str) -> float:
    """Return the pause in a header that holds seconds or a date (RFC 9110, section 10.2.3)."""
    with suppress(ValueError):
        return seconds if math.isfinite(seconds := float(header)) else 0
    with suppress(ValueError):
        date = parsedate_to_datetime(header)
        return (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return 0
