"""Opens a classifier, applies its decision, and puts the data's labels in its terms."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from scipy import special

from textattack_probe.datasets.rows import Rows, stored_truth
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.decision import decided
from textattack_probe.errors import ProbeError
from textattack_probe.options import CheckOptions, LoadOptions
from textattack_probe.runs.plan import Plan
from textattack_probe.task_victims import CleanAnswers, Matched, TaskVictims
from textattack_probe.tasks.classification.classes import find_classes, name_classes
from textattack_probe.tasks.classification.matching import in_model_terms
from textattack_probe.tasks.names import DETECTION, FLAGGED, MULTI_LABEL, OTHER
from textattack_probe.text.labels import real_classes
from textattack_probe.victims.adapt import as_classifier
from textattack_probe.victims.base import Victim
from textattack_probe.victims.functions import CallableClassifier
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.victims import EndpointClassifier


class _Victims(TaskVictims):
    head, head_noun = "ForSequenceClassification", "sequence classifier"

    def as_victim(self, model: object, options: LoadOptions) -> Victim:
        if isinstance(model, Endpoint):
            model = EndpointClassifier(model, options.label_list, options.multi_label)
        victim = as_classifier(model, options.label_list, options.multi_label)
        core, scale = layers_of(victim)[0], options.answers
        if scale is None or (isinstance(core, CallableClassifier) and core.scale == scale):
            return victim
        if not isinstance(victim, CallableClassifier):
            raise ProbeError(
                "--answers is for a classifier that is a function, an object or a URL, where that is loaded."
            )
        return victim.with_scale(scale)

    def match(self, victim: Victim, rows: Rows, options: CheckOptions) -> Matched:
        model = as_classifier(victim)
        if model.labels is None:
            name_classes(model, options.label_list or find_classes(model, rows, options))
        model = as_classifier(decided(model, options.threshold, options.detect))
        try:
            return Matched(model, in_model_terms(rows, model))
        except ProbeError as error:
            raise ProbeError(f"{rows.title}: {error}") from None

    def as_planned(self, victim: Victim, plan: Plan, classes: Sequence[str] | None) -> Victim:
        if classes:
            name_classes(as_classifier(victim), list(classes))
        return decided(victim, plan.decision.thresholds, plan.decision.detect)

    def doubt(self, victim: Victim, rows: Rows, answers: CleanAnswers, level: float) -> str | None:
        if not rows.labelled or rows.task == MULTI_LABEL:
            return None
        right = defaultdict(list)
        for example, answer in answers:
            right[stored_truth(example)].append(answer == stored_truth(example))
        hits, count = sum(map(sum, right.values())), len(answers)
        chance = 1 / len(real_classes(as_classifier(victim).labels or []))
        is_constant = len({repr(answer) for _, answer in answers}) == 1
        is_below_chance = fmean(map(fmean, right.values())) < chance and special.bdtr(hits, count, chance) <= level
        if is_below_chance and not (is_constant and len(right) > 1):
            return (
                f"The labels are probably swapped, since the model is right on only {hits} of {count} clean texts, "
                "less often than by chance. List the data's labels in the model's class order with --labels."
            )
        harmless = [answer for example, answer in answers if example.truth == OTHER and rows.task == DETECTION]
        if len(harmless) > 1 and set(harmless) == {FLAGGED}:
            return (
                f"The threshold is probably too low or the scores are misread, since all {len(harmless)} harmless rows "
                "are flagged. See to --threshold, --detect and --answers."
            )
        return None


VICTIMS = _Victims()
