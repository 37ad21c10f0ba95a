"""A run's failures as data, and a pytest file that replays them without this package.

A task's `replay.py` becomes part of that file. Its docstring says what the user's function takes and returns.
"""

import ast
import json
import os
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from string import Template

from textattack_probe.errors import ProbeError
from textattack_probe.models.functions import is_function_name
from textattack_probe.report.failures import Failure, failures_of
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import UNDEFENDED, State
from textattack_probe.runs.store import Run

OUT_OF_REACH = "a function is given only its input, and not the passages that it searches"
_IMPORTS = ("asyncio", "functools", "importlib.util", "inspect", "json", "sys")


def function_of(plan: Plan, given: str | None) -> str | None:
    """Return the name of the function to replay on: the one that is given, or else the run's own if it has one."""
    if given is not None and not is_function_name(given):
        raise ProbeError(f"--function must be module:name or file.py:name, not {given!r}.")
    name = plan.model.name
    is_named = plan.model.is_code and not plan.model.in_memory and is_function_name(name)
    has_other_parts = any(option in plan.options for option in plan.task_rules.model_options)
    return given or (name if is_named and not has_other_parts else None)


def source_of_tests(plan: Plan, function: str | None, path: Path) -> str:
    """Return the test file. Of all that comes from the user, it holds only the function's name, as a literal."""
    replay = files(plan.task_rules.package) / "replay.py"
    if not replay.is_file():
        raise ProbeError(f"A {plan.task_rules.model_noun}'s answers cannot be graded without this package. Use jsonl.")
    source = replay.read_text(encoding="utf-8")
    module = ast.parse(source)
    own = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    imports = {*(f"import {name}" for name in _IMPORTS), "from pathlib import Path", *map(ast.unparse, own)}
    contract = textwrap.wrap(ast.get_docstring(module) or "", 116)
    return Template((files(__package__) / "templates/test_failures.py.in").read_text(encoding="utf-8")).substitute(
        imports="".join(f"{line}\n" for line in sorted(imports, key=lambda line: (line.startswith("from"), line))),
        contract="\n".join(f"# {line}" for line in contract),
        model=ascii(_from_folder(function, path.parent) if function else ""),
        replay="\n".join(source.splitlines()[own[-1].end_lineno :]).strip(),
    )


def _from_folder(function: str, folder: Path) -> str:
    where, _, name = function.rpartition(":")
    if not where.endswith(".py"):
        return function
    return f"{Path(os.path.relpath(Path(where).expanduser().resolve(), folder.resolve())).as_posix()}:{name}"


def data_of_tests(run: Run, function: str | None) -> tuple[str, int, int]:
    """Return the JSON file that the tests read, how many texts it has, and how many could not go into it."""
    plan, found = run.plan, dict[str, dict[str, object]]()
    for failure, is_fixed in _failures(run):
        result = failure.result
        case = {
            "name": "-".join(filter(None, [result.threat, failure.kind, result.id])),
            "fixed": is_fixed,
            "original": result.original,
            "changed": failure.perturbed,
            "right": plan.task_rules.describe_truth(result.truth, plan.labels),
            "truth": plan.task_rules.replay_truth(
                result.truth, failure.clean_output, result.original, failure.perturbed
            ),
        }
        found.setdefault(json.dumps([result.id, failure.perturbed]), case)
    if found and not (cases := [case for case in found.values() if case["truth"] is not None]):
        raise ProbeError(f"No failure of {run.folder} can be replayed: {OUT_OF_REACH}.")
    if not found:
        raise ProbeError(f"No changed text fooled the model in {run.folder}, so there is nothing to replay.")
    decision = asdict(plan.decision) | {
        "score": plan.task_rules.reader_score,
        "settings": plan.settings,
        # A threshold of the model's own is applied by the model, and another function may answer in another form.
        "thresholds": plan.decision.thresholds if "threshold" in plan.options else {},
        "answer_form": (plan.decision.answer_form or {}) if function == plan.model.name else {},
    }
    ordered = sorted(cases, key=lambda case: str(case["name"]))
    return json.dumps({"run": decision, "cases": ordered}, indent=1) + "\n", len(cases), len(found) - len(cases)


def _failures(run: Run) -> Iterator[tuple[Failure, bool]]:
    """Yield each failure, and whether it is known to be fixed. Of the kinds, only those that happen by accident."""
    plan, order = run.plan, list(run.plan.threats)
    results = sorted(run.results(), key=lambda result: order.index(result.threat))
    for result in results:
        is_searched = plan.threats[result.threat].searched
        yield from ((one, False) for one in failures_of(result, plan) if not (one.kind and is_searched))
    # A check replays what broke the undefended model, so an example that held got that text right.
    held = {(result.id, result.threat) for result in results if result.state == State.HELD}
    if not plan.is_audit and (bare := run.part(UNDEFENDED)):
        for result in (one for one in bare.results() if (one.id, one.threat) in held):
            yield from ((one, True) for one in failures_of(result, bare.plan) if not one.kind)
