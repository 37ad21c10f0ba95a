"""The names that the stock `textattack` command knows our classes by."""

import sys
from collections.abc import KeysView

from textattack_probe.plugin.command import extend_command
from textattack_probe.tasks.components import class_names

RECIPES = {
    "probe-char": "ProbeChar",
    "probe-word": "ProbeWord",
    "probe-word-pos": "ProbeWordPos",
    "probe-rephrase": "ProbeRephrase",
    "probe-min-edit": "ProbeMinEdit",
    "probe-exhaustive": "ProbeExhaustive",
    "probe-label-only": "ProbeLabelOnly",
    "probe-disguise": "ProbeDisguise",
    "probe-rewrite": "ProbeRewrite",
    "probe-padding": "ProbePadding",
    "probe-smuggle": "ProbeSmuggle",
    "probe-trigger": "ProbeTrigger",
    "add-sent": "AddSent",
    "add-one-sent": "AddOneSent",
    "add-sent-mod": "AddSentMod",
    "add-sent-diverse": "AddSentDiverse",
    "add-any": "AddAny",
    "add-common": "AddCommon",
    "add-any-guided": "AddAnyGuided",
    **class_names("recipes"),
}
SEARCH_METHODS = {
    "attention-ranked": "AttentionRankedSearch",
    "rephrase": "RephraseSearch",
    "min-edit": "MinEditSearch",
    "exhaustive": "ExhaustiveSearch",
    "label-only": "LabelOnlySearch",
    "disguise": "DisguiseSearch",
    "rewrite": "RewriteSearch",
    "padding": "PaddingSearch",
    "each-kind": "EachKindSearch",
    "worst-candidate": "WorstCandidateSearch",
    "word-sequence": "WordSequenceSearch",
    "guided-sequence": "GuidedSequenceSearch",
}
TRANSFORMATIONS = {
    "typos": "Typos",
    "character-edits": "CharacterEdits",
    "masked-word-swap": "MaskedWordSwap",
    "rephrase": "Rephrase",
    "disguise": "Disguise",
    "rewrite": "Rewrite",
    "add-padding": "AddPadding",
    "smuggle": "Smuggle",
    "add-trigger": "AddTrigger",
    "add-distractor": "AddDistractor",
    "add-words": "AddWords",
    "add-decoy": "AddDecoy",
}
CONSTRAINTS = {
    "edit-budget": "EditBudget",
    "content-words-only": "ContentWordsOnly",
    "protected-columns": "ProtectedColumns",
    "protected-text": "ProtectedText",
    "same-part-of-speech": "SamePartOfSpeech",
    "sentence-similarity": "SentenceSimilarity",
    "meaning-guard": "MeaningGuard",
    "plain-rephrasing": "PlainRephrasing",
    "answer-preserved": "AnswerPreserved",
    "no-profanity": "NoProfanity",
    "no-restatement": "NoRestatement",
}
GOAL_FUNCTIONS = {
    "misclassification": "Misclassification",
    "abstention": "Abstention",
    "label-change": "LabelChange",
    "lower-f1": "LowerF1",
    **class_names("goal_functions"),
}

_TABLES = {
    "ATTACK_RECIPE_NAMES": ("attack_recipes", RECIPES),
    "SEARCH_METHOD_CLASS_NAMES": ("search_methods", SEARCH_METHODS),
    "BLACK_BOX_TRANSFORMATION_CLASS_NAMES": ("transformations", TRANSFORMATIONS),
    "CONSTRAINT_CLASS_NAMES": ("constraints", CONSTRAINTS),
    "GOAL_FUNCTION_CLASS_NAMES": ("goal_functions", GOAL_FUNCTIONS),
}


class _RecipeTable(dict[str, str]):
    """argparse tests `--recipe` against `keys()`, which would reject every `name^options`."""

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and super().__contains__(name.partition("^")[0])

    def keys(self) -> KeysView[str]:  # type: ignore[override]
        return KeysView(self)


def add_names() -> None:
    """Fill TextAttack's tables. Calling it again changes nothing."""
    tables = vars(sys.modules["textattack.attack_args"])
    if isinstance(tables["ATTACK_RECIPE_NAMES"], _RecipeTable):
        return
    # The tables hold dotted names that TextAttack evaluates in that module's globals.
    tables["textattack_probe"] = sys.modules["textattack_probe"]
    for table, (folder, names) in _TABLES.items():
        tables[table].update({name: f"textattack_probe.{folder}.{cls}" for name, cls in names.items()})
    tables["ATTACK_RECIPE_NAMES"] = recipes = _RecipeTable(tables["ATTACK_RECIPE_NAMES"])
    vars(sys.modules["textattack.commands.list_things_command"])["ATTACK_RECIPE_NAMES"] = recipes
    extend_command({name: tables[table][name] for table, (_, names) in _TABLES.items() for name in names})
