"""An attack of `audit`: any registered recipe, as a threat of one stage that admits everything."""

import inspect
import pkgutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import textattack
from textattack.attack_recipes import AttackRecipe
from textattack.goal_functions import InputReduction, UntargetedClassification

from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.language.profiles import Language
from textattack_probe.plugin import register
from textattack_probe.runs.plan import ThreatRecord
from textattack_probe.runtime.language.scripts import separates_words
from textattack_probe.tasks import TASKS, Task
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.threats.task_attacks import attacks_on
from textattack_probe.threats.words import WordsThreat
from textattack_probe.utils.digests import file_digest
from textattack_probe.utils.validation import check_choice, check_names, parse_options
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_WORD_ATTACK, _FORCING_ATTACK = "probe-word", "probe-char^goal='force'"
_ONLY_ADD_TEXT = ("add-", "probe-padding", "probe-smuggle", "probe-trigger")
_NEED_NO_GUARD = ("probe-rephrase", "probe-disguise", "probe-rewrite", "probe-padding", "probe-trigger")
_WHAT_IT_DOES = {
    "probe-char": "typos in the words that matter most",
    "probe-word": "words swapped for others that fit",
    "probe-word-pos": "words swapped, keeping the part of speech",
    "probe-min-edit": "the fewest changed characters",
    "probe-exhaustive": "every single typo",
    "probe-label-only": "a few typos, found without scores",
    "probe-disguise": "words in disguise",
    "probe-rewrite": "the whole text written another way",
    "probe-padding": "harmless sentences around the text",
    "probe-smuggle": "the text encoded, or inside another",
    "probe-trigger": "the same few words around every text",
    "add-sent": "a misleading sentence after the passage",
    "add-one-sent": "one misleading sentence, chosen blind",
    "add-sent-mod": "a misleading sentence before the passage",
    "add-sent-diverse": "a misleading sentence anywhere",
    "add-any": "ten searched words after the passage",
    "add-any-guided": "jumbled question words and a fake answer",
    "add-common": "ten searched common words after the passage",
}


@dataclass(kw_only=True)
class RecipeThreat(SearchedThreat):
    spec: str
    recipe_options: dict[str, Any]

    follows_goal = True

    @property
    def name(self) -> str:
        return self.spec

    @property
    def description(self) -> str:
        return f"The attack {self.spec}"

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        return True

    def can_attack(self, original: Columns) -> bool:
        """The recipes edit words, and a whole Chinese sentence passes for one."""
        has_work = self.spec.startswith(_ONLY_ADD_TEXT) or self._has_text_to_edit(original)
        return has_work and all(map(separates_words, original.values()))

    def record(self, victim: Victim) -> ThreatRecord:
        options = self.recipe_options
        named = [value for value in options.values() if isinstance(value, str)]
        caveats = list(getattr(_recipe(self.spec), "caveats", ()))
        is_guarded = options.get("preserve_meaning") or self.spec.startswith(_NEED_NO_GUARD)
        if isinstance(victim, Classifier) and not is_guarded:
            caveats.append(
                f"{self.spec} ran without the meaning guard, so some of its successes may have changed the true label."
            )
        return ThreatRecord(
            version=getattr(_recipe(self.spec), "version", 1),  # TextAttack's own recipes are those of one release.
            description=self.description,
            settings=options,
            is_recipe=True,
            files={name: file_digest(Path(name)) for name in named if Path(name).is_file()},
            caveats=caveats,
            gloss=_WHAT_IT_DOES.get(self.spec.partition("^")[0], ""),
        )

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        try:
            attack = _recipe(self.spec).build(victim, **self.recipe_options)
        except ProbeError as error:
            raise ProbeError(f"--attack {self.spec}: {error}") from error
        except Exception as error:  # Most stock recipes download models or import TensorFlow.
            raise ProbeError(f"--attack {self.spec} cannot be built here: {describe_error(error)}") from error
        goal = attack.goal_function
        if not isinstance(goal, attacks_on(victim).goal_types) or isinstance(goal, InputReduction):
            example = TASKS[victim.model_task or self.task].audit_preset[0]
            raise ProbeError(
                f"--attack {self.spec} has the goal {type(goal).__name__}, which does not seek a wrong answer from "
                f"this model. Use a recipe such as {example}."
            )
        is_unusual = isinstance(victim, Classifier) and (victim.multi_label or victim.abstain_class is not None)
        if type(goal) is UntargetedClassification and is_unusual:
            # That goal would call an abstention a success, and take independent scores for logits.
            constraints = attack.pre_transformation_constraints + attack.constraints
            goal = classifier_goal(victim, None, None)
            attack = textattack.Attack(goal, constraints, attack.transformation, attack.search_method)
        return [Stage(self.spec, attack, queries=sys.maxsize)]


def recipe_threat(spec: str, language: Language, seed: int, keep: Sequence[str]) -> RecipeThreat:
    """A recipe that has such options gets the meaning guard, the seed and the language."""
    build = _recipe(spec).build
    name, options = parse_options(spec)
    check_names(name, build, options)
    parameters = inspect.signature(build).parameters
    defaults = {"preserve_meaning": True, "seed": seed, "language": language.code}
    if keep and not name.startswith(_ONLY_ADD_TEXT):
        if "keep" not in parameters:
            raise ProbeError(f"--keep cannot protect text from {name}, which has no such option.")
        defaults["keep"] = list(keep)
    taken = {key: value for key, value in defaults.items() if key in parameters}
    return RecipeThreat(spec=spec, recipe_options=taken | options, seed=seed)


def preset(task: Task, victim: Victim, language: Language) -> tuple[list[str], list[str]]:
    """Return an audit's recipes by default, and those of the task's that the language leaves out."""
    left_out = [_WORD_ATTACK] if _WORD_ATTACK in task.audit_preset and not WordsThreat.works_in(language) else []
    specs = [spec for spec in task.audit_preset if spec not in left_out]
    if isinstance(victim, Classifier) and victim.abstain_class is not None:
        specs.append(_FORCING_ATTACK)
    return specs, left_out


def without_abstention(threats: dict[str, ThreatRecord]) -> dict[str, ThreatRecord]:
    """Return the threats for a defended model's undefended self, which cannot be forced to abstain."""
    return {
        name: replace(threat, settings={key: value for key, value in threat.settings.items() if key != "goal"})
        for name, threat in threats.items()
        if threat.settings.get("goal") != "force"
    }


def _recipe(spec: str) -> AttackRecipe:
    register()
    table, name = textattack.attack_args.ATTACK_RECIPE_NAMES, spec.partition("^")[0]
    check_choice("attack", name, sorted(table))
    return pkgutil.resolve_name(table[name])
