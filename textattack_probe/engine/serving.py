"""What a run does for a model behind HTTP: it keeps the replies, counts the requests, and stops when none can work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from textattack_probe.defenses.base import Wrapper, layers_of
from textattack_probe.defenses.decision import without_decision
from textattack_probe.errors import ProbeError
from textattack_probe.options import Limits
from textattack_probe.runs.records import PLAN, REPLIES
from textattack_probe.victims.base import Victim
from textattack_probe.victims.remote.service import Service
from textattack_probe.victims.remote.victims import Remote


def service_of(victim: Victim) -> Service | None:
    return next(_services_of(victim), None)


def _services_of(victim: Victim) -> Iterator[Service]:
    if isinstance(core := layers_of(victim)[0], Remote):
        yield core.service
    for part in core.parts:
        yield from _services_of(part)


@contextmanager
def serving(folder: Path | None, limits: Limits) -> Iterator[Callable[[Victim], None]]:
    """Give a function to call with the victim, before it is first asked."""
    with ExitStack() as stack:

        def prepare(victim: Victim) -> None:
            if service_of(victim) is None:
                if limits.max_requests:
                    raise ProbeError("--max-requests is for a URL or openai:NAME. Limit this model with --max-queries.")
                return
            if limits.needs_ray:
                raise ProbeError("Ray's workers could not share a server's limits. Use --concurrency in their place.")
            if folder and not (folder / PLAN).exists():
                _remove_old_replies(folder / REPLIES)
                stack.callback(_leave_nothing_if_refused, folder)
            cache = folder and folder / REPLIES
            for service in _services_of(victim):
                stack.enter_context(service.for_a_run(cache, limits.concurrency, limits.max_requests))

        yield prepare


def _remove_old_replies(path: Path) -> None:
    """A command that was killed at its start left these, and nothing shows that the server's model is the same."""
    if path.exists() and b"CREATE TABLE answers (key BLOB" not in path.read_bytes():
        raise ProbeError(f"{path.parent} holds a {path.name} that no run of ours wrote. Choose another --out.")
    path.unlink(missing_ok=True)


def _leave_nothing_if_refused(folder: Path) -> None:
    if not (folder / PLAN).exists():
        (folder / REPLIES).unlink(missing_ok=True)


def check_usable(victim: Victim) -> None:
    for service in _services_of(victim):
        service.check_usable()


def forecast(victim: Victim, queries: int) -> str:
    """Say how many requests can still come, if the server may be asked so many `queries`."""
    service = service_of(victim)
    assert service
    sent, cap = service.limits.sent, service.limits.most
    if isinstance(without_decision(victim), Wrapper):  # It may ask about several readings of each text, or none.
        most = "Through a defense, the number of requests cannot be told beforehand"
    elif queries >= sys.maxsize:
        most = "These attacks end by themselves, so the number of requests cannot be told beforehand"
    else:
        count = sent + queries
        most = f"This run can make up to {count:,} requests, retries aside, and usually makes far fewer"
    return f"{most}. " + (f"It stops at --max-requests, {cap:,}." if cap else "--max-requests sets a cap.")
