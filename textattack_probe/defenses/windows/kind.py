"""`defend windows`."""

from pathlib import Path
from typing import ClassVar

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.decision import Decision
from textattack_probe.defenses.kind import DefenseKind, Materials
from textattack_probe.defenses.windows.wrapper import WindowsDefense
from textattack_probe.errors import ProbeError
from textattack_probe.options import DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.victims.base import Victim


class Windows(DefenseKind):
    name = "windows"
    options = ("detect", "threshold", "extra_false_alarms", "calibrate_on")
    wrapper = WindowsDefense
    defaults: ClassVar = {"extra_false_alarms": 0.005}
    detects = True

    def suits(self, victim: Victim) -> bool:
        return isinstance(victim, Decision) and victim.detect is not None and victim.abstain_class is None

    def check(self, victim: Victim, options: DefendOptions) -> None:
        if not (isinstance(victim, Decision) and victim.detect is not None):
            raise ProbeError("windows defends a detector. Name the class that it flags with --detect.")
        if victim.abstain_class is not None:
            raise ProbeError("windows cannot wrap a model that abstains. Add it first, and the other defense after it.")

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        assert isinstance(victim, Decision) and victim.detect is not None
        harmless = [row.model_input for row in materials.held]
        extra = options.extra_false_alarms or 0.0
        if extra and extra * len(harmless) < 1:
            materials.warn(f"{len(harmless)} harmless rows are too few to hold the extra false alarms to {extra:.1%}.")
        if options.calibrate_on is None:
            materials.warn(
                "If the model was trained on these rows, it will raise more false alarms on new texts than "
                "--extra-false-alarms. Give unseen rows with --calibrate-on."
            )
        threshold = victim.thresholds.get(victim.detect)
        return WindowsDefense.calibrated(victim.inner, victim.detect, threshold, harmless, extra)

    def load(self, inner: Victim, entry: Fields, files: Path) -> Defense:
        return WindowsDefense(inner, entry["detect"], entry["penalties"], entry["has_threshold"])
