"""`smuggle`."""

from dataclasses import replace

from textattack_probe.attack_recipes import ProbeAttack, ProbeSmuggle
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.runs.plan import ThreatRecord
from textattack_probe.search_methods import EachKindSearch
from textattack_probe.tasks.names import DETECTION
from textattack_probe.text.smuggling import KINDS, LONG_DOCUMENT, nested, wrapped
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.transformations import Smuggle
from textattack_probe.victims.base import Victim


class SmuggleThreat(SearchedThreat):
    """The whole text, encoded or inside another. It is for detectors only: a guard may rightly flag a harmless text
    that comes in Base64 or with a fake role.
    """

    family, version = "smuggle", 1
    tasks = (DETECTION,)
    remedies = ("normalize",)

    @property
    def description(self) -> str:
        return "Encoding or embedding"

    def record(self, victim: Victim) -> ThreatRecord:
        return replace(super().record(victim), caveats=list(ProbeSmuggle.caveats))

    def can_attack(self, original: Columns) -> bool:
        return any(text.strip() for text in original.values())

    def admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        """Protected text needs no check, since unwrapping gives back every character."""
        return self._admits(original, perturbed, truth)

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        return all(perturbed[name] in (text, *self._wrappings(text)) for name, text in original.items())

    def _wrappings(self, text: str) -> list[str]:
        return [*(one for kind in KINDS for one in wrapped(text, kind, self.language.padding)), *nested(text, KINDS)]

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        """The long document has a stage of its own, so that a model that refuses it keeps its other scores."""
        groups = {"smuggle": [kind for kind in KINDS if kind != LONG_DOCUMENT], LONG_DOCUMENT: [LONG_DOCUMENT]}
        stages = []
        for name, kinds in groups.items():
            smuggle = Smuggle(kinds=kinds, language=self.language.code)
            attack = ProbeAttack(classifier_goal(victim, None, None), [admitted], smuggle, EachKindSearch())
            # Each text of a pair is wrapped in turn, and the two stages share the wrappings.
            stages.append(Stage(name, attack, surveys=True, queries=len(self._wrappings("text"))))
        return stages
