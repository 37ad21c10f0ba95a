"""The options of `defend auto`. The command settles them before the slow imports, to read TRAIN as the run did."""

import os
from dataclasses import replace
from pathlib import Path

from textattack_probe.errors import ProbeError
from textattack_probe.options import DataOptions, DefendOptions, DefenseOptions, ModelOptions, RuntimeOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.runs.store import Run
from textattack_probe.utils.declarations import declarations, flag_of
from textattack_probe.utils.names import is_name

_OWN = ("from_run", "minutes", "detect", "threshold", "extra_false_alarms", "calibrate_on", "masked_lm")
# These describe the file that was checked, and say nothing about another.
_OF_ONE_FILE = ("encoding", "sheet", "split", "header")


def as_in_run(options: DefendOptions) -> DefendOptions:
    """Take what is not given from the run. Trust never comes from there."""
    if not options.from_run:
        raise ProbeError("auto answers the threats that a check failed. Name that check's folder with --from-run.")
    if foreign := [name for name in options.given(DefenseOptions) if name not in _OWN]:
        raise ProbeError(f"{flag_of(foreign[0])} is not an option of auto, which chooses the defenses itself.")
    plan = Run(Path(options.from_run).expanduser()).plan
    if plan.is_audit:
        raise ProbeError(f"{options.from_run} is an audit, and auto needs the threats of a check. Run check first.")
    is_same_file = is_name(options.train) and os.fspath(options.train) == plan.data.name
    shared = {*declarations(DataOptions), *declarations(ModelOptions)} - declarations(RuntimeOptions).keys()
    taken: Fields = {
        name: value
        for name, value in plan.options.items()
        if name in shared and (is_same_file or name not in _OF_ONE_FILE)
    }
    taken |= {"detect": plan.decision.detect, "threshold": plan.decision.thresholds or None}
    taken |= {"language": plan.language or options.language}
    settled = replace(options, **taken | options.given())
    if settled.extra_false_alarms is not None and settled.detect is None:
        raise ProbeError(
            f"--extra-false-alarms is for a detector, and {options.from_run} was checked without --detect."
        )
    return settled
