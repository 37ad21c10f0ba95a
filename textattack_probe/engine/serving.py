"""What a run does for a model behind HTTP: it keeps the replies, counts the requests, and stops when none can work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from textattack_probe.defenses.base import Wrapper, layers_of
from textattack_probe.defenses.decision import without_decision
from textattack_probe.engine.jobs import Job, Runner
from textattack_probe.engine.request import Cluster
from textattack_probe.errors import ProbeError
from textattack_probe.runs.records import REPLIES
from textattack_probe.victims.base import Victim
from textattack_probe.victims.remote.service import Service
from textattack_probe.victims.remote.victims import Remote


def service_of(victim: Victim) -> Service | None:
    return core.service if isinstance(core := layers_of(victim)[0], Remote) else None


@contextmanager
def serving(folder: Path | None, cluster: Cluster) -> Iterator[Callable[[Victim], None]]:
    """A function to call with the victim, before it is first asked."""
    with ExitStack() as stack:

        def take(victim: Victim) -> None:
            if (service := service_of(victim)) is None:
                if cluster.max_requests:
                    raise ProbeError("--max-requests is for a URL or openai:NAME. Limit this model with --max-queries.")
                return
            if cluster.needs_ray:
                raise ProbeError("Ray's workers could not share a server's limits. Use --concurrency in their place.")
            if folder and not (folder / "run.json").exists():
                # A command that was refused left these, and nothing shows that the server's model is still the same.
                (folder / REPLIES).unlink(missing_ok=True)
                stack.callback(_leave_nothing_if_refused, folder)
            cache = folder and folder / REPLIES
            stack.enter_context(service.for_a_run(cache, cluster.concurrency, cluster.max_requests))

        yield take


def _leave_nothing_if_refused(folder: Path) -> None:
    if not (folder / "run.json").exists():
        (folder / REPLIES).unlink(missing_ok=True)


def check_usable(victim: Victim) -> None:
    if service := service_of(victim):
        service.check_usable()


def forecast(victim: Victim, runner: Runner, jobs: Sequence[Job], further: int) -> str | None:
    """The most requests that are still to come. `further` are those outside the jobs."""
    if (service := service_of(victim)) is None or not jobs:
        return None
    sent, cap = service.limits.sent, service.limits.most
    if isinstance(without_decision(victim), Wrapper):  # It may ask about several readings of each text, or none.
        most = "Through a defense, the number of requests cannot be told beforehand"
    else:
        count = sent + further + sum(map(runner.most_queries, jobs))
        most = f"This run can make up to {count:,} requests, retries aside, and usually makes far fewer"
    return f"{most}. " + (f"It stops at --max-requests, {cap:,}." if cap else "--max-requests sets a cap.")
