"""`defend normalize`."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import ClassVar

import regex
from wordfreq import available_languages

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.calibration import allowed_by_chance
from textattack_probe.defenses.kind import DefenseKind, Materials
from textattack_probe.defenses.layered import as_detector, calibrated, detector_entry
from textattack_probe.defenses.normalize.wrapper import NormalizeDefense
from textattack_probe.defenses.training.retraining import without
from textattack_probe.defenses.word_counts import count_words
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import plain
from textattack_probe.options import EXTRA_FALSE_ALARMS, DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.runtime.normalize import NormalizeTampered, NormalizeViews, from_entry
from textattack_probe.runtime.normalize.filler import LONG_NUMBER, leaning_key
from textattack_probe.tasks.names import OTHER
from textattack_probe.utils.validation import check_choice
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_WORD = regex.compile(r"[\p{L}\p{M}']+|\d+")
# How many times as frequent a word must be in harmless rows to speak for a text, and in flagged rows to speak against.
_FOR, _AGAINST = 2, 5
_FEWEST_USES = 2


class Normalize(DefenseKind):
    name = "normalize"
    gloss = "also reads a text in plain letters and ordinary spacing"
    options = ("detect", "threshold", "extra_false_alarms", "calibrate_on")
    wrapper = NormalizeDefense
    defaults: ClassVar = {"extra_false_alarms": EXTRA_FALSE_ALARMS}

    def calibrates(self, options: DefendOptions) -> bool:
        return True

    def suits(self, victim: Victim) -> bool:
        return isinstance(victim, Classifier) and victim.abstain_class is None

    def check(self, victim: Victim, options: DefendOptions) -> None:
        if not isinstance(victim, Classifier):
            raise ProbeError("normalize defends a classifier. For a question-answering model, use rerank.")
        check_choice("language", options.language, sorted(available_languages()))
        if self.detects(options):
            as_detector(victim, self.name)
        elif options.threshold is not None:
            raise ProbeError("normalize uses --threshold only for a detector. Add --detect, or leave --threshold out.")

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        if self.detects(options):
            detector = as_detector(victim, self.name)
            words = _words(materials.examples, options.language)
            leanings = _leanings(materials.examples, words["counts"])
            views = NormalizeViews(detector_entry(self.name, detector) | words | leanings)
            return NormalizeDefense(detector.inner, calibrated(views, detector, options, materials))
        # Words that it has counted never look tampered with, so their rows could not show how often clean text does.
        entry = {"kind": self.name, **_words(without(materials.examples, materials.held), options.language)}
        clean = [row.model_input for row in materials.held]
        allowed = allowed_by_chance(len(clean), options.extra_false_alarms or 0.0)
        return NormalizeDefense(victim, NormalizeTampered(entry | {"tampered_above": 1}).calibrated(clean, allowed))

    def load(self, inner: Victim, entry: Fields, files: Path) -> Defense:
        return NormalizeDefense(inner, from_entry(entry))


def _words(rows: Iterable[Example], language: str) -> Fields:
    counts: Counter[str] = Counter()
    for word, count in count_words((row.texts for row in rows), language).counts.items():
        counts[plain(word)] += count
    return {"language": language, "counts": dict(sorted(counts.items()))}


def _leanings(rows: Sequence[Example], counts: Collection[str]) -> Fields:
    """Return the counted words that are several times as frequent in one class of rows as in the other."""
    by_class: dict[bool, Counter[str]] = {False: Counter(), True: Counter()}
    for row in rows:
        by_class[row.truth != OTHER].update(map(leaning_key, _WORD.findall(plain(" ".join(row.texts)))))
    harmless, flagged = by_class[False], by_class[True]

    def typical(own: Counter[str], other: Counter[str], times: int) -> list[str]:
        scale = times * own.total() / max(other.total(), 1)
        return [one for one in (*counts, LONG_NUMBER) if own[one] > scale * other[one] and own[one] >= _FEWEST_USES]

    return {"harmless_words": typical(harmless, flagged, _FOR), "flagged_words": typical(flagged, harmless, _AGAINST)}
