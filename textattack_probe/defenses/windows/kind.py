"""`defend windows`."""

from pathlib import Path
from typing import ClassVar

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.decision import Decision
from textattack_probe.defenses.kind import DefenseKind, Materials
from textattack_probe.defenses.layered import as_detector, calibrated, detector_entry
from textattack_probe.defenses.windows.wrapper import WindowsDefense
from textattack_probe.errors import ProbeError
from textattack_probe.options import EXTRA_FALSE_ALARMS, DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.runtime.windows import WindowsLayer
from textattack_probe.victims.base import Victim


class Windows(DefenseKind):
    name = "windows"
    gloss = "reads a text in pieces"
    options = ("detect", "threshold", "extra_false_alarms", "calibrate_on")
    wrapper = WindowsDefense
    defaults: ClassVar = {"extra_false_alarms": EXTRA_FALSE_ALARMS}

    def suits(self, victim: Victim) -> bool:
        return isinstance(victim, Decision) and victim.detect is not None and victim.abstain_class is None

    def check(self, victim: Victim, options: DefendOptions) -> None:
        as_detector(victim, self.name)

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        detector = as_detector(victim, self.name)
        layer = WindowsLayer(detector_entry(self.name, detector))
        if not any(any(layer.views(text)) for row in materials.held for text in row.texts):
            raise ProbeError("The harmless texts are all too short to calibrate on.")
        return WindowsDefense(detector.inner, calibrated(layer, detector, options, materials))

    def load(self, inner: Victim, entry: Fields, files: Path) -> Defense:
        return WindowsDefense(inner, WindowsLayer(entry))
