"""`defend rerank`."""

from pathlib import Path
from typing import Any

from textattack_probe.defenses.base import Wrapper, layers_of
from textattack_probe.defenses.kind import DefenseKind, Materials, Options
from textattack_probe.defenses.rerank.wrapper import RerankDefense
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.victims.base import Victim
from textattack_probe.victims.local.extractive import ExtractiveReader


class Rerank(DefenseKind):
    name = "rerank"
    flags = ()
    wrapper = RerankDefense
    format_version = 3

    def suits(self, victim: Victim) -> bool:
        return isinstance(layers_of(victim)[0], ExtractiveReader)

    def check(self, victim: Victim, options: Options) -> None:
        if not self.suits(victim):
            raise ProbeError("rerank defends a question-answering model that points at spans of the passage.")
        if isinstance(victim, RerankDefense):
            raise ProbeError("This reader is reranked already.")
        if options.language != ENGLISH.code:
            raise ProbeError("rerank works in English only.")

    def build(self, victim: Victim, options: Options, materials: Materials) -> Victim:
        return RerankDefense(victim)

    def load(self, inner: Victim, entry: dict[str, Any], files: Path) -> Wrapper:
        return RerankDefense(inner, version=entry.get("version", 1))
