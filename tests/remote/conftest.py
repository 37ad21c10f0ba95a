from contextlib import ExitStack

import pytest

from tests import servers
from textattack_probe.victims.remote import client


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_WAIT", 1e-5)
    for name in ("TEXTATTACK_PROBE_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(servers.serving(answer))
