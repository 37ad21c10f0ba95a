"""An API key. It comes from the environment, goes to one server, and is struck from all that the server sends back."""

import os
import re
from urllib.parse import parse_qsl

import httpx

from textattack_probe.errors import ProbeError

OUR_VARIABLE = "TEXTATTACK_PROBE_API_KEY"
_SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|signature|credential|^(?:sig|code|auth)$")
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
# A shorter one, such as the `none` that local servers take, may be an ordinary word in an answer.
_SHORTEST_REAL_KEY = 12


def checked_url(text: str) -> httpx.URL:
    """A URL is stored and printed, so one that holds a secret is refused, without being repeated."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        raise ProbeError("The server's URL is not valid. It looks like http://127.0.0.1:8000/predict.") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise ProbeError("The server's URL must start with http:// or https://, and name a host.")
    if url.userinfo or any(_SECRET_NAME.search(name) for name, _ in parse_qsl(url.query.decode())):
        raise ProbeError(
            "The server's URL holds a password or a key, and would be stored with the run. Put that in an environment "
            "variable, and name it with --api-key-env, and its header with --api-key-header."
        )
    return url


class Credentials:
    """Without a `header`, the key is sent as a bearer token. In a named one, it is sent as it is."""

    def __init__(self, variable: str | None, header: str | None, fallback: str | None) -> None:
        if variable is not None and not os.environ.get(variable, "").strip():
            # What was given may be the key itself.
            raise ProbeError("--api-key-env takes the name of an environment variable, and that one is not set.")
        if header is not None and not _HEADER_NAME.fullmatch(header):
            raise ProbeError("--api-key-header takes only a header's name, such as X-API-Key.")
        defaults = [name for name in (OUR_VARIABLE, fallback) if name and os.environ.get(name)]
        self._variable = variable or next(iter(defaults), OUR_VARIABLE)
        self._key, self._header = os.environ.get(self._variable, "").strip(), header
        if not (self._key.isascii() and self._key.isprintable()):
            raise ProbeError(f"The key in {self._variable} has a line break or another character that no key has.")

    @property
    def headers(self) -> dict[str, str]:
        if not self._key:
            return {}
        return {self._header: self._key} if self._header else {"Authorization": f"Bearer {self._key}"}

    @property
    def advice(self) -> str:
        if self._key:
            return f"It did not accept the key in {self._variable}."
        return f"No key was sent. Set {self._variable}, or name another variable with --api-key-env."

    def struck_from_message(self, text: str) -> str:
        secret = self._key.rpartition(" ")[2]  # without a scheme such as `Basic`
        for spelling in (secret, secret.replace("/", "\\/")) if secret else ():
            text = text.replace(spelling, "[key]")
        return text

    def struck_from_answer(self, text: str) -> str:
        return self.struck_from_message(text) if len(self._key) >= _SHORTEST_REAL_KEY else text
