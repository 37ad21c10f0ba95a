"""Ready-made attacks, and the `Attack` class that they are made with.

Each recipe's `build` takes a victim, any `ModelWrapper` or a function. docs/recipes.md has the shared options, and each
component explains its own.
"""

from textattack_probe.attack_recipes.add_any import AddAny, AddCommon
from textattack_probe.attack_recipes.add_any_guided import AddAnyGuided
from textattack_probe.attack_recipes.add_sent import AddOneSent, AddSent, AddSentDiverse, AddSentMod
from textattack_probe.attack_recipes.base import ProbeAttack
from textattack_probe.attack_recipes.probe_char import ProbeChar
from textattack_probe.attack_recipes.probe_disguise import ProbeDisguise
from textattack_probe.attack_recipes.probe_exhaustive import ProbeExhaustive
from textattack_probe.attack_recipes.probe_label_only import ProbeLabelOnly
from textattack_probe.attack_recipes.probe_min_edit import ProbeMinEdit
from textattack_probe.attack_recipes.probe_padding import ProbePadding
from textattack_probe.attack_recipes.probe_rephrase import ProbeRephrase
from textattack_probe.attack_recipes.probe_rewrite import ProbeRewrite
from textattack_probe.attack_recipes.probe_smuggle import ProbeSmuggle
from textattack_probe.attack_recipes.probe_trigger import ProbeTrigger
from textattack_probe.attack_recipes.probe_word import ProbeWord, ProbeWordPos
from textattack_probe.tasks.components import class_names, component

__all__ = [
    "AddAny",
    "AddAnyGuided",
    "AddCommon",
    "AddOneSent",
    "AddSent",
    "AddSentDiverse",
    "AddSentMod",
    "ProbeAttack",
    "ProbeChar",
    "ProbeDisguise",
    "ProbeExhaustive",
    "ProbeLabelOnly",
    "ProbeMinEdit",
    "ProbePadding",
    "ProbeRephrase",
    "ProbeRewrite",
    "ProbeSmuggle",
    "ProbeTrigger",
    "ProbeWord",
    "ProbeWordPos",
]
__all__ += class_names("recipes").values()


def __getattr__(name: str) -> type:
    return component("recipes", name)
