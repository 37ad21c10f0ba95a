"""`defend restore`."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.kind import DefenseKind, Materials, warn_if_seen
from textattack_probe.defenses.layered import as_detector, calibrated, detector_entry
from textattack_probe.defenses.restore.misreadings import train_on_misreadings
from textattack_probe.defenses.restore.wrapper import RestoreDefense, restore_entry, restore_layer
from textattack_probe.defenses.training.retraining import check_trainable, without
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.models.masked_lm import MaskedLanguageModel
from textattack_probe.options import EXTRA_FALSE_ALARMS, DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.runtime.restore.layers import RestoreViews
from textattack_probe.utils.declarations import flag_of
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_NO_MODEL = "none"


class Restore(DefenseKind):
    name = "restore"
    gloss = "corrects typos and disguises before the model sees them"
    options = ("abstain", "fine_tune", "masked_lm", "calibrate_on", "detect", "threshold", "extra_false_alarms")
    wrapper = RestoreDefense
    defaults: ClassVar = {"max_abstention": 0.03}

    def settled(self, options: DefendOptions) -> DefendOptions:
        is_detector = self.detects(options)
        for name in ("abstain", "fine_tune") if is_detector else ("threshold", "extra_false_alarms"):
            if name in options.given():
                raise ProbeError(f"restore takes {flag_of(name)} only {'without' if is_detector else 'with'} --detect.")
        if is_detector and options.extra_false_alarms is None:
            options = replace(options, extra_false_alarms=EXTRA_FALSE_ALARMS)
        return super().settled(options)

    def retrains(self, options: DefendOptions) -> bool:
        return options.fine_tune

    def calibrates(self, options: DefendOptions) -> bool:
        return options.abstain

    def check(self, victim: Victim, options: DefendOptions) -> None:
        if not isinstance(victim, Classifier):
            raise ProbeError("restore defends a classifier. For a question-answering model, use rerank.")
        if options.abstain and victim.multi_label:
            raise ProbeError("--abstain adds a class, which a multi-label model has no place for. Leave it out.")
        if self.detects(options):
            as_detector(victim, self.name)
        elif options.calibrate_on is not None and not options.abstain:
            raise ProbeError(
                "restore calibrates only with --abstain or --detect. Add one, or leave --calibrate-on out."
            )
        if options.fine_tune:
            check_trainable(victim, "--fine-tune")
        if name := _masked_lm(options):
            MaskedLanguageModel(name, options.language)

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        assert isinstance(victim, Classifier) and options.max_abstention is not None
        # The lexicon favours its own texts' words, so those could not show how often it declines.
        rows = without(materials.examples, materials.held) if options.abstain else materials.examples
        entry = restore_entry((row.texts for row in rows), options.language, _masked_lm(options))
        if self.detects(options):
            detector = as_detector(victim, self.name)
            views = RestoreViews(entry | detector_entry(self.name, detector), restore_layer(entry).restorer)
            return RestoreDefense(detector.inner, calibrated(views, detector, options, materials))
        defense = RestoreDefense(victim, restore_layer(entry))
        if options.fine_tune:
            train_on_misreadings(defense, without(materials.sample, materials.held), materials.schedule)
        if not options.abstain:
            return defense
        if not materials.held:
            raise ProbeError("Too few rows: --abstain needs clean rows to hold apart. Give some with --calibrate-on.")
        warn_if_seen(victim, options, materials)
        return defense.calibrated([row.model_input for row in materials.held], options.max_abstention)

    def load(self, inner: Victim, entry: Fields, files: Path) -> Defense:
        return RestoreDefense(inner, restore_layer(entry))


def _masked_lm(options: DefendOptions) -> str | None:
    default = get_language(options.language).masked_lm
    if options.masked_lm is None:
        return default
    if (folder := Path(options.masked_lm).expanduser()).is_dir():
        return str(folder.resolve())
    return None if options.masked_lm.lower() == _NO_MODEL else options.masked_lm
