"""Notices a change in a model whose digest cannot cover all that it does: a function, a server or a subclass."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from textattack_probe.defenses.base import layers_of
from textattack_probe.engine.digests import source_of
from textattack_probe.engine.inference import answer, ask, tolerance_of
from textattack_probe.engine.serving import service_of
from textattack_probe.errors import ProbeError
from textattack_probe.runs.records import AUDIT_FORMAT, Result
from textattack_probe.runs.store import Run, changed
from textattack_probe.text.spans import Columns
from textattack_probe.utils.files import read_versioned
from textattack_probe.victims.base import Victim, is_our_class
from textattack_probe.victims.capabilities import CallsFunction
from textattack_probe.victims.remote.cache import uncached
from textattack_probe.victims.remote.victims import Remote
from textattack_probe.victims.signatures import agree, signature_of

_FILE = "fingerprint.json"
_TEXTS, _TEXTS_OF_A_SERVER = 10, 3
MOST_QUERIES = 2 * _TEXTS


def check_unchanged(run: Run, victim: Victim) -> None:
    """Ask some of the stored questions again. A passing failure says nothing about a change."""
    if not _is_opaque(victim):
        return
    stored = _read(run)
    if stored and stored["classes"] != _foreign_classes(victim):
        raise changed(run.folder, "the model (the source of its class)")
    if run.plan.randomised:
        return
    results, before = list(_answered(run)), stored["outputs"] if stored else []
    if service_of(victim):
        # Each of these is paid for a second time. A server's scores waver, and with them an answer on the edge.
        results = [] if run.plan.labels and not run.plan.labels_only else _broken_first(run)
        before = before[:_TEXTS_OF_A_SERVER] + before[_TEXTS_OF_A_SERVER:][-_TEXTS_OF_A_SERVER:]
    with uncached():
        for result in results:
            now = result.output
            with suppress(Exception):
                now = answer(victim, result.perturbed, run.plan)
            if now != result.output:
                raise changed(run.folder, f"the model (it now answers example {result.id} differently)")
        for (_, old), new in zip(before, _signatures(run, victim, [columns for columns, _ in before]), strict=True):
            if new is not None and not agree(old, new, tolerance_of(victim)):
                raise changed(run.folder, "the model (it now gives other scores to the same text)")


def _broken_first(run: Run) -> list[Result]:
    broken = (result for result in run.results() if result.status == "succeeded")
    return list(islice(chain(broken, _answered(run)), _TEXTS_OF_A_SERVER))


def record_clean_texts(run: Run, victim: Victim, texts: Sequence[Columns]) -> None:
    """Before the attacks, so that a run that is killed has it."""
    if _is_opaque(victim) and _read(run) is None:
        _add(run, victim, texts[:_TEXTS], complete=False)


def record_damaged_texts(run: Run, victim: Victim) -> None:
    """Two models can agree on clean text and on every attempt that was kept, and still differ under attack."""
    if _is_opaque(victim) and not (_read(run) or {}).get("complete"):
        originals = {result.id: result.original for result in _answered(run)}.values()
        damaged = [{column: _damaged(text) for column, text in columns.items()} for columns in originals]
        _add(run, victim, damaged, complete=True)


def _damaged(text: str) -> str:
    return re.sub(r"\b(\w)(\w)(\w)(?=\w)", r"\1\3\2", text)


def _answered(run: Run) -> Iterator[Result]:
    return islice((result for result in run.results() if not result.error and result.limit != "time"), _TEXTS)


def _foreign_classes(victim: Victim) -> list[list[str]]:
    core, layers = layers_of(victim)
    return [source_of(part) for part in (core, *layers) if not is_our_class(part)]


def _is_opaque(victim: Victim) -> bool:
    return isinstance(layers_of(victim)[0], CallsFunction | Remote) or not victim.is_ours


def _signatures(run: Run, victim: Victim, texts: Sequence[Columns]) -> Iterator[Any]:
    """None for a text that got no answer. After two of those the rest are not asked, since each may be a time-out."""
    failures = 0
    for columns in texts:
        signature = None
        if failures < 2:
            with suppress(Exception):
                signature = signature_of(ask(victim, columns, run.plan.max_seconds))
        failures += signature is None
        yield signature


def _add(run: Run, victim: Victim, texts: Sequence[Columns], *, complete: bool) -> None:
    outputs = (_read(run) or {}).get("outputs", [])
    outputs += [[dict(one), got] for one, got in zip(texts, _signatures(run, victim, texts), strict=True) if got]
    content = {"classes": _foreign_classes(victim), "outputs": outputs, "complete": complete}
    run.write_json(_FILE, {"format_version": AUDIT_FORMAT, **content})


def _read(run: Run) -> dict[str, Any] | None:
    if not (path := run.folder / _FILE).exists():
        return None
    stored = read_versioned(path, AUDIT_FORMAT)
    if not {"classes", "outputs", "complete"} <= stored.keys():
        raise ProbeError(f"{path} is damaged. Delete it, if the model is still the same.")
    return stored
