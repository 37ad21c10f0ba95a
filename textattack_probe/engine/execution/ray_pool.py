"""Runs jobs on Ray: one model for each actor, and a dead worker's job given to another."""

import math
import os
import pickle
import pkgutil
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import torch

from textattack_probe.engine.cascade import Runner
from textattack_probe.engine.digests import model_digest
from textattack_probe.engine.inputs import open_as_planned
from textattack_probe.engine.jobs import Job, blank_result
from textattack_probe.errors import ProbeError, RunBroke, first_line
from textattack_probe.models import runtime
from textattack_probe.options import WorkerOptions
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Reason, Result
from textattack_probe.threats.base import Threat
from textattack_probe.victims.base import Victim

_API_SERVER = "ray._private.node.Node.start_api_server"
_CLUSTER_SWITCH = "ray._private.ray_constants.ENABLE_RAY_CLUSTER"
_TRIES = 3
_START_SECONDS = 900


class Worker:
    """An actor. Loading is a method and not the constructor, so that its errors reach the driver as they are."""

    def load(self, plan: Plan, pickled: bytes, folder: str, threads: int, given: runtime.Runtime) -> None:
        self.lifetime = ExitStack()
        self.lifetime.enter_context(runtime.using(given.trust_code, given.device))
        if Path(folder).is_dir():
            os.chdir(folder)
        torch.set_num_threads(threads)
        victim, own = pickle.loads(pickled)
        if victim is None:
            victim = open_as_planned(plan.model.name, plan, plan.decision.classes)
            if model_digest(victim) != plan.model.digest:
                raise ProbeError(
                    f"A worker found another model under the name {plan.model.name}. Every node needs the same."
                )
        self.runner = Runner(plan, victim, own)

    def run(self, job: Job) -> list[Result]:
        return list(self.runner.run(job))


def gpu_share(gpus: float, workers: int) -> float:
    """Each worker's share of one GPU. A share cannot span two, so 3 workers on 2 GPUs get a half each."""
    return math.floor(1000 / math.ceil(workers / gpus)) / 1000 if gpus else 0


@contextmanager
def connected(address: str | None) -> Iterator[ModuleType]:
    """Ray, joined to a running cluster or to a new one on loopback."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address is None:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On every system, this keeps Ray on loopback.
    try:
        import ray
    except ImportError as error:
        raise ProbeError("--workers and --ray-address need Ray. Run `pip install ray`, or leave them out.") from error
    local = {"include_dashboard": False, "object_store_memory": 100 * 2**20, "_node_ip_address": "127.0.0.1"}
    try:
        with nullcontext() if address else _off_the_network(ray):
            ray.init(address or "local", logging_level="ERROR", log_to_driver=False, **({} if address else local))
    except ProbeError:
        raise
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise ProbeError(f"Cannot start or reach Ray at {address or 'this machine'}: {first_line(error)}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def _off_the_network(ray: ModuleType) -> Iterator[None]:
    """Even with no dashboard and no usage reports, the API server asks the clouds' metadata addresses where it runs.

    Ray reads the variable that keeps it on loopback when it is imported, which the user's program may have done.
    """
    try:
        pkgutil.resolve_name(_API_SERVER)
        pkgutil.resolve_name(_CLUSTER_SWITCH)
    except (ImportError, AttributeError) as error:
        raise ProbeError(
            f"Ray {ray.__version__} has moved the private call by which we keep it off the network. Install an earlier "
            "Ray, or start a cluster yourself and give --ray-address."
        ) from error
    with mock.patch(_API_SERVER), mock.patch(_CLUSTER_SWITCH, False):
        yield


def results_from_ray(
    plan: Plan, victim: Victim, jobs: Sequence[Job], cluster: WorkerOptions, own: Sequence[Threat] = ()
) -> Generator[Result, None, None]:
    """Results as they finish. Without `workers`, there is one for each GPU, or else for each CPU."""
    if ":" in (device := runtime.current().device or ""):
        raise ProbeError(f"Ray shares out the cards itself, so it cannot use {device}. Set CUDA_VISIBLE_DEVICES.")
    with connected(cluster.ray_address) as ray:
        resources = ray.cluster_resources() | ({"GPU": 0} if device == "cpu" else {})
        count = min(len(jobs), cluster.workers or int(resources.get("GPU") or resources.get("CPU") or 1))
        can_be_opened = not (plan.model.in_memory or plan.task_rules.needs_its_data)
        shipped = _shipped(ray, None if can_be_opened else victim, own)
        yield from _Pool(ray, plan, shipped, count, resources).run(jobs)


def _shipped(ray: ModuleType, victim: Victim | None, own: Sequence[Threat]) -> object:
    """As bytes, since Ray would hand out an object's arrays as read-only."""
    try:
        return ray.put(ray.cloudpickle.dumps((victim, own)))
    except Exception as error:  # Pickling runs the user's classes.
        subject = "The model or your threat" if own else "The model"
        raise ProbeError(
            f"{subject} cannot be sent to Ray's workers: {first_line(error)}. Give it by name, or leave out workers."
        ) from error


class _Pool:
    def __init__(self, ray: ModuleType, plan: Plan, shipped: object, count: int, resources: dict[str, float]) -> None:
        self.ray, self.plan, self.shipped, self.count = ray, plan, shipped, count
        cpus = resources.get("CPU", 0)
        self.threads = max(1, min(int(cpus // count), torch.get_num_threads()))
        share = self.threads if cpus >= count else 0  # More workers than CPUs would otherwise wait for ever.
        self.actor = ray.remote(Worker).options(num_cpus=share, num_gpus=gpu_share(resources.get("GPU", 0), count))
        self.busy: dict[Any, tuple[Any, Job | None]] = {}  # A worker with no job is loading.

    def _start_worker(self) -> None:
        worker = self.actor.remote()
        self.busy[worker.load.remote(self.plan, self.shipped, str(Path.cwd()), self.threads, runtime.current())] = (
            worker,
            None,
        )

    def run(self, jobs: Sequence[Job]) -> Iterator[Result]:
        waiting = deque(jobs)
        deaths: Counter[tuple[str, tuple[str, ...]] | None] = Counter()
        for _ in range(self.count):
            self._start_worker()
        while waiting or any(job for _, job in self.busy.values()):
            ready, _ = self.ray.wait(list(self.busy), timeout=_START_SECONDS)
            if not ready:
                if not any(job for _, job in self.busy.values()):
                    raise RunBroke(f"No Ray worker started in {_START_SECONDS} seconds. Is the cluster full?")
                continue
            worker, job = self.busy.pop(ready[0])
            try:
                results = self.ray.get(ready[0])
            except self.ray.exceptions.RayError as error:
                if isinstance(cause := getattr(error, "cause", None), ProbeError):
                    raise cause from None
                self.ray.kill(worker)
                key = (job.example.id, job.names) if job else None
                deaths[key] += 1
                if job is None and deaths[key] >= _TRIES * self.count:
                    raise RunBroke(f"Ray's workers keep dying as they start: {first_line(error)}") from error
                if job and deaths[key] >= _TRIES:
                    yield from self._lost(job)
                elif job:
                    waiting.appendleft(job)
                self._start_worker()
                continue
            if job:
                yield from results
            if waiting:
                job = waiting.popleft()
                self.busy[worker.run.remote(job)] = (worker, job)
            else:
                self.ray.kill(worker)  # Its share may be what a replacement is waiting for.

    def _lost(self, job: Job) -> Iterator[Result]:
        for name in job.names:
            blank = blank_result(self.plan, job.example, name)
            yield replace(blank, error=f"Its worker died {_TRIES} times.", gap=Reason.ERROR)
