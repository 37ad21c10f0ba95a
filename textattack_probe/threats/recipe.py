"""The presets, and any registered recipe by name."""

import inspect
import pkgutil
from collections.abc import Sequence
from typing import Any

import textattack
from textattack.goal_functions import ClassificationGoalFunction, InputReduction, UntargetedClassification

from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.goal_functions import LowerF1
from textattack_probe.plugin import register
from textattack_probe.tasks import Task
from textattack_probe.utils.validation import check_choice, check_names, parse_options
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier


def preset(task: Task, *, abstains: bool) -> list[str]:
    return [*task.audit_preset, *["probe-char^goal='force'"] * abstains]


def _recipe(spec: str) -> Any:
    register()
    table, name = textattack.attack_args.ATTACK_RECIPE_NAMES, spec.partition("^")[0]
    check_choice("attack", name, sorted(table))
    return pkgutil.resolve_name(table[name])


def choose_attacks(
    specs: Sequence[str], seed: int, language: str, keep: Sequence[str] = ()
) -> dict[str, dict[str, Any]]:
    """Each attack with its options. A recipe that has them gets the guard, the seed and the language."""
    chosen = {}
    for spec in specs:
        build, (name, options) = _recipe(spec).build, parse_options(spec)
        check_names(name, build, options)
        defaults = {"preserve_meaning": True, "seed": seed, "language": language}
        if keep and not name.startswith(("add-", "probe-padding")):  # Those change nothing.
            if "keep" not in inspect.signature(build).parameters:
                raise ProbeError(f"--keep cannot protect text from {name}, which has no such option.")
            defaults["keep"] = list(keep)
        chosen[spec] = {key: defaults[key] for key in defaults if key in inspect.signature(build).parameters} | options
    return chosen


def build_attack(spec: str, options: dict[str, Any], victim: Victim, task: Task) -> Any:
    try:
        attack = _recipe(spec).build(victim, **options)
    except ProbeError as error:
        raise ProbeError(f"--attack {spec}: {error}") from error
    except Exception as error:  # Most stock recipes download models or import TensorFlow.
        raise ProbeError(
            f"--attack {spec} cannot be built here: {type(error).__name__}: {first_line(error)}"
        ) from error
    goal = attack.goal_function
    if not _seeks_a_wrong_answer(goal, victim):
        raise ProbeError(
            f"--attack {spec} has the goal {type(goal).__name__}, which does not seek a wrong answer in {task.name}. "
            f"Use a recipe such as {task.audit_preset[0]}."
        )
    unusual = isinstance(victim, Classifier) and (victim.multi_label or victim.abstain_class is not None)
    if type(goal) is UntargetedClassification and unusual:
        # That goal would call an abstention a success, and take independent scores for logits.
        constraints = attack.pre_transformation_constraints + attack.constraints
        return textattack.Attack(
            classifier_goal(victim, None, None), constraints, attack.transformation, attack.search_method
        )
    return attack


def _seeks_a_wrong_answer(goal: object, victim: Victim) -> bool:
    if not isinstance(victim, Classifier):
        return isinstance(goal, LowerF1)
    return isinstance(goal, ClassificationGoalFunction) and not isinstance(goal, InputReduction)
