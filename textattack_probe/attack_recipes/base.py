"""The `Attack` that our recipes return."""

import copy
import functools
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import ParamSpec, TypeAlias, TypeVar

from textattack import Attack
from textattack.attack_recipes import AttackRecipe
from textattack.attack_results import AttackResult
from textattack.constraints import Constraint, PreTransformationConstraint
from textattack.goal_functions import GoalFunction
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText, logger
from textattack.transformations import Transformation

from textattack_probe.attack_recipes.results import as_our_result
from textattack_probe.errors import ProbeError
from textattack_probe.goal_functions.base import VictimGoal
from textattack_probe.search_methods.base import ProbeSearch
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import columns_of, new_text
from textattack_probe.text.passages import CONTEXT_NAMES, as_one_text
from textattack_probe.utils.validation import check_names
from textattack_probe.victims.base import Meter, Victim

Options = ParamSpec("Options")
Built = TypeVar("Built")
Rule: TypeAlias = Constraint | PreTransformationConstraint


class ProbeAttack(Attack):
    """A stock `Attack`, with the same loop, that is more forgiving at its edges.

    It takes any mapping as an example and NumPy integers as labels, and SQuAD's answers as they come.
    Its results print whatever the text holds, and have `passes`, `screening_passes`, `truncated`, and from our
    searches `search`: whether it had a candidate (`covered`), why it stopped (`stop`), `certified` and `importance`.
    """

    def __init__(
        self,
        goal_function: GoalFunction,
        constraints: list[Rule],
        transformation: Transformation,
        search_method: SearchMethod,
    ) -> None:
        super().__init__(goal_function, constraints, transformation, search_method)
        self._warned_of_truncation = False
        if isinstance(search_method, ProbeSearch):
            search_method.check_victim()

    def attack(self, example: str | Mapping[str, str] | AttackedText, ground_truth_output: object) -> AttackResult:
        text = as_text(example)
        victim = self.goal_function.model if isinstance(self.goal_function.model, Victim) else None
        before = copy.copy(victim.meter) if victim else Meter()
        if isinstance(self.goal_function, VictimGoal):
            ground_truth_output = self.goal_function.read_truth(ground_truth_output)
        result = as_our_result(super().attack(text, _as_ground_truth(ground_truth_output)))
        if isinstance(self.search_method, ProbeSearch):
            result.search, self.search_method.record = self.search_method.record, None
        if victim:
            result.passes = victim.meter.passes - before.passes
            result.screening_passes = victim.meter.screening_passes - before.screening_passes
        result.truncated = bool(victim and victim.unseen(columns_of(text)))
        if result.truncated and not self._warned_of_truncation:
            self._warned_of_truncation = True
            logger.warning(
                "A text is longer than the model's window and was truncated. Its unseen part is not attacked."
            )
        return result


class ProbeRecipe(ProbeAttack, AttackRecipe):
    """A `ProbeAttack` with a `build` method. Raise its `version` whenever its results can move."""

    version = 1


def names_checked(build: Callable[Options, Built]) -> Callable[Options, Built]:
    """Answer an unknown option with the list of the known ones."""

    @functools.wraps(build)
    def checked(*args: Options.args, **options: Options.kwargs) -> Built:
        check_names(getattr(args[0], "__name__", "This recipe"), build, options)
        return build(*args, **options)

    return checked


def as_text(example: object) -> AttackedText:
    attributes = None
    if isinstance(example, AttackedText):
        names = example.attack_attrs.get("label_names")
        example, attributes = columns_of(example), {"label_names": names} if names else None
    columns = {"text": example} if isinstance(example, str) else example
    if isinstance(columns, Mapping):
        columns = {name: _as_column(name, value) for name, value in columns.items()}
    if not isinstance(columns, Mapping) or not columns or not all(isinstance(text, str) for text in columns.values()):
        raise ProbeError(f"An example is a text or a mapping from column names to texts, not {str(example)[:80]}.")
    return new_text(columns, attributes)


def _as_column(name: object, value: object) -> object:
    if str(name).lower() in CONTEXT_NAMES and isinstance(value, list) and all(isinstance(one, str) for one in value):
        return as_one_text(value)
    return value


def _as_ground_truth(value: object) -> int | str:
    if isinstance(value, int | str):
        return value
    if isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, Mapping | list | tuple):
        return Answers.parse(value)
    raise ProbeError(f"The ground truth must be a class or a question's gold answers, not {str(value)[:80]}.")
