"""`defend restore`."""

from pathlib import Path
from typing import ClassVar

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.kind import DefenseKind, Materials, warn_if_seen
from textattack_probe.defenses.restore.lexicon import Lexicon
from textattack_probe.defenses.restore.misreadings import train_on_misreadings
from textattack_probe.defenses.restore.wrapper import RestoreDefense
from textattack_probe.defenses.training.retraining import check_trainable, without
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.models.masked_lm import MaskedLanguageModel
from textattack_probe.options import DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_NO_MODEL = "none"


class Restore(DefenseKind):
    name = "restore"
    options = ("abstain", "fine_tune", "masked_lm", "calibrate_on")
    wrapper = RestoreDefense
    defaults: ClassVar = {"max_abstention": 0.03}

    def retrains(self, options: DefendOptions) -> bool:
        return options.fine_tune

    def calibrates(self, options: DefendOptions) -> bool:
        return options.abstain

    def check(self, victim: Victim, options: DefendOptions) -> None:
        if not isinstance(victim, Classifier):
            raise ProbeError("restore defends a classifier. For a question-answering model, use rerank.")
        if options.abstain and victim.multi_label:
            raise ProbeError("--abstain adds a class, which a multi-label model has no place for. Leave it out.")
        if options.calibrate_on is not None and not options.abstain:
            raise ProbeError("restore calibrates only with --abstain. Add that, or leave --calibrate-on out.")
        if options.fine_tune:
            check_trainable(victim, "--fine-tune")
        if name := _masked_lm(options):
            MaskedLanguageModel(name, options.language)

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        assert isinstance(victim, Classifier) and options.max_abstention is not None
        # The lexicon never doubts its own texts' words, so those could not show how often it declines.
        texts = (text for row in without(materials.examples, materials.held) for text in row.texts)
        defense = RestoreDefense(victim, Lexicon.of(texts, options.language), masked_lm=_masked_lm(options))
        if options.fine_tune:
            train_on_misreadings(defense, without(materials.sample, materials.held), materials.schedule)
        if not options.abstain:
            return defense
        if not materials.held:
            raise ProbeError("Too few rows: --abstain needs clean rows to hold apart. Give some with --calibrate-on.")
        warn_if_seen(victim, options, materials)
        return defense.calibrated([row.model_input for row in materials.held], options.max_abstention)

    def load(self, inner: Victim, entry: Fields, files: Path) -> Defense:
        lexicon = Lexicon(entry["language"], entry["counts"], entry["pairs"])
        return RestoreDefense(inner, lexicon, masked_lm=entry["masked_lm"], abstain_within=entry["abstain_within"])


def _masked_lm(options: DefendOptions) -> str | None:
    default = get_language(options.language).masked_lm
    if options.masked_lm is None:
        return default
    if (folder := Path(options.masked_lm).expanduser()).is_dir():
        return str(folder.resolve())
    return None if options.masked_lm.lower() == _NO_MODEL else options.masked_lm
