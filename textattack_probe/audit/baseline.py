"""What a defended model is measured against: its undefended self, and that one's adversarial texts."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from textattack_probe.audit.answering import answer, grade
from textattack_probe.audit.digests import model_digest
from textattack_probe.audit.records import FORMAT_VERSION, LATENCY, Plan, Result
from textattack_probe.audit.store import Run
from textattack_probe.defenses.folders import undefended_name
from textattack_probe.errors import first_line
from textattack_probe.labels import abstain_class, real_classes
from textattack_probe.loading import load_victim
from textattack_probe.victims.base import Victim

_TIMED_TEXTS = 50
_ROUNDS = 3


def undefended_plan(plan: Plan) -> tuple[Plan, Victim]:
    """The same audit without the defense. A model that cannot abstain cannot be forced to."""
    name = undefended_name(Path(plan.model).expanduser())
    victim = load_victim(name, task=plan.task, labels=plan.labels and real_classes(plan.labels))
    attacks = {
        spec: {key: value for key, value in options.items() if key != "goal"}
        for spec, options in plan.attacks.items()
        if options.get("goal") != "force"
    }
    labels = getattr(victim, "labels", None)
    changes = replace(plan, model=name, model_digest=model_digest(victim), labels=labels, attacks=attacks)
    return replace(changes, defended=False), victim


def replays_left(undefended: Run, replayed: Run, victim: Victim) -> Iterator[Result]:
    """The undefended run's texts, as the defended model answers them."""
    done = {(result.id, result.attack) for result in replayed.results()}
    for result in undefended.results():
        if (result.id, result.attack) not in done:
            yield _replay(result, victim, abstain_class(replayed.plan.labels))


def _replay(found: Result, victim: Victim, abstention: int | None) -> Result:
    blank = Result(found.id, found.attack, "error", found.original, found.perturbed, found.truth, found.group)
    try:
        before, after = answer(victim, found.original), answer(victim, found.perturbed)
    except Exception as error:  # The user's function may raise anything.
        return replace(blank, error=f"{type(error).__name__}: {first_line(error)[:500]}")
    (clean_score, clean_exact), (score, exact) = grade(before, found.truth), grade(after, found.truth)
    status = "skipped" if not clean_score else "succeeded" if not score and after != abstention else "failed"
    scored = replace(blank, clean_score=clean_score, clean_exact=clean_exact, score=score, exact=exact)
    return replace(scored, status=status, clean_output=before, output=after, covered=found.covered)


def store_latency(run: Run, undefended: Victim, defended: Victim, texts: Sequence[Mapping[str, str]]) -> None:
    if not (run.folder / LATENCY).exists():
        before, after = latencies([undefended, defended], texts[:_TIMED_TEXTS])
        seconds = {"undefended_seconds": before, "defended_seconds": after}
        run.write_json(LATENCY, {"format_version": FORMAT_VERSION, **seconds})


def latencies(victims: Sequence[Victim], texts: Sequence[Mapping[str, str]]) -> list[float]:
    """Each victim's mean seconds for one text once warm: they take turns, and a text's best of three counts."""

    def seconds(victim: Victim, columns: Mapping[str, str]) -> float:
        started = time.perf_counter()
        with suppress(Exception):  # It is on record as that example's error.
            answer(victim, columns)
        return time.perf_counter() - started

    rounds = [[[seconds(victim, columns) for victim in victims] for columns in texts] for _ in range(_ROUNDS)]
    return [fmean(min(one[text][n] for one in rounds) for text in range(len(texts))) for n in range(len(victims))]
