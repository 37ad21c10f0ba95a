"""`defend rerank`."""

from pathlib import Path

from textattack_probe.defenses.base import Wrapper
from textattack_probe.defenses.kind import DefenseKind, Materials
from textattack_probe.defenses.rerank.wrapper import RerankDefense
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.options import DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.victims.base import Victim
from textattack_probe.victims.reader import Reader


class Rerank(DefenseKind):
    name = "rerank"
    gloss = "removes sentences that look planted"
    wrapper = RerankDefense

    def suits(self, victim: Victim) -> bool:
        return isinstance(victim, Reader)

    def check(self, victim: Victim, options: DefendOptions) -> None:
        if not self.suits(victim):
            raise ProbeError("rerank defends a question-answering model, and this is a classifier.")
        if isinstance(victim, RerankDefense):
            raise ProbeError("This reader is reranked already.")
        if options.language != ENGLISH.code:
            raise ProbeError("rerank works in English only.")

    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim:
        return RerankDefense(victim)

    def load(self, inner: Victim, entry: Fields, files: Path) -> Wrapper:
        return RerankDefense(inner, version=entry["version"])
