"""A threat of the user's own: a function from a text to its variants, or a TextAttack transformation."""

import inspect
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from textattack.constraints import Constraint, PreTransformationConstraint
from textattack.transformations import Transformation

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.attack_recipes.base import Rule
from textattack_probe.constraints import ProtectedColumns
from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.models.functions import import_named
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, WORST_CASE, ThreatRecord
from textattack_probe.search_methods.every_candidate import EveryCandidateSearch, seed_for
from textattack_probe.tasks import Task
from textattack_probe.text.attacked import new_text
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.threats.task_attacks import attacks_on
from textattack_probe.transformations.variants import Variants, VariantsOf
from textattack_probe.utils.digests import digest
from textattack_probe.victims.base import Victim

_NAME = re.compile(r"\w[\w.-]*")
_OF_OTHER_SCORES = (CLEAN, SPECIFICITY, WORST_CASE, "all", "overall", "labels", "none")
# A transformation may run a model for each word, so it is told by what it does to only so many rows.
_ROWS_OF_A_TRANSFORMATION = 8
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_VERSION_DIGITS = 10


@dataclass(kw_only=True)
class OwnThreat(SearchedThreat):
    """The attacker may do whatever `proposer` proposes and `constraints` allow."""

    proposer: VariantsOf | Transformation
    constraints: Sequence[Rule]
    title: str
    source: str = ""  # The `file.py:name` that it was imported from.
    # These are set by `fitted_to`.
    columns: Sequence[str] = ()
    fixed_columns: Sequence[str] = ()
    behaviour: str = ""
    most_queries: int = sys.maxsize

    family = "own"
    needs_language = False

    @classmethod
    def checked(cls, proposer: object, constraints: object, name: str | None) -> Self:
        if isinstance(proposer, type) or not callable(proposer):
            raise ProbeError(
                f"A threat is a name, a function from a text to its variants, or a transformation, not {proposer!r}."
            )
        rules = list(constraints) if isinstance(constraints, list | tuple) else [constraints]
        for rule in rules:
            if not isinstance(rule, Constraint | PreTransformationConstraint):
                raise ProbeError(f"{rule!r} is not a TextAttack constraint.")
        title = getattr(proposer, "__name__", type(proposer).__name__) if name is None else name
        if not _NAME.fullmatch(str(title)) or title in _OF_OTHER_SCORES:
            raise ProbeError(f"{title!r} cannot name a threat. Give it one word with Threat.of(..., name=...).")
        return cls(proposer=proposer, constraints=rules, title=title)

    @classmethod
    def imported(cls, source: str) -> "OwnThreat":
        found = import_named(source)
        threat = found if isinstance(found, OwnThreat) else cls.checked(found, (), source.rpartition(":")[2])
        return replace(threat, source=source)

    def __getstate__(self) -> dict[str, object]:
        """A worker imports a file's threat itself, since it cannot find the module that the file was run as."""
        return vars(self) | ({"proposer": None, "constraints": ()} if self.source else {})

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        if self.source:
            again = self.imported(self.source)
            self.proposer, self.constraints = again.proposer, again.constraints

    @classmethod
    def own_options(cls) -> dict[str, object]:
        return {}

    @property
    def name(self) -> str:
        return self.title

    @property
    def description(self) -> str:
        return f"Your threat {self.title}"

    @property
    def _is_function(self) -> bool:
        return not isinstance(self.proposer, Transformation)

    @property
    def _transformation(self) -> Transformation:
        return Variants(self.proposer, self.columns) if self._is_function else self.proposer

    def fitted_to(self, sample: Sequence[Columns], task: Task) -> Self:
        """Return it with a version that is told by what it does to the sample, wherever its code and data lie."""
        columns = task.typed_columns(sample[0])
        threat = replace(self, columns=columns, fixed_columns=[name for name in sample[0] if name not in columns])
        rows = sample if self._is_function else sample[:_ROWS_OF_A_TRANSFORMATION]
        proposals = [threat._proposals(row) for row in rows]
        lists = [one for one in proposals if isinstance(one, list)]
        if not lists:
            raise ProbeError(f"The threat {self.name} fails on every text. {proposals[0]}")
        first = proposals.index(lists[0])
        is_repeatable = threat._proposals(rows[first]) == lists[0]
        parts = [*self.constraints, *([] if self._is_function else [self.proposer])]
        behaviour = digest([_ADDRESS.sub("", repr(parts)), proposals if is_repeatable else _source_of(self.proposer)])
        most = max(map(len, lists)) if self._is_function and is_repeatable else sys.maxsize
        return replace(threat, behaviour=behaviour[:_VERSION_DIGITS], most_queries=most)

    def _proposals(self, row: Columns) -> list[str] | str:
        """Return the candidates, or else the error."""
        seed_for(text := new_text(row), self.seed)
        try:
            return sorted(candidate.text for candidate in self._transformation(text, self._word_rules))
        except Exception as error:  # The user's function may raise anything.
            return describe_error(error)

    @property
    def _word_rules(self) -> list[Rule]:
        own = [rule for rule in self.constraints if isinstance(rule, PreTransformationConstraint)]
        return [*own, ProtectedColumns(self.fixed_columns)] if self.fixed_columns else own

    def record(self, victim: Victim) -> ThreatRecord:
        return ThreatRecord(
            self.behaviour,
            self.description,
            {"keep": sorted(self.protection.keep)},
            source=self.source,
            blames_words=not self._is_function,
        )

    def admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        """Unlike ours, it may edit addresses, numbers and markup. `--keep` still holds."""
        return self.protection.holds_listed(original, perturbed) and self._admits(original, perturbed)

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        is_wiped = any(original[name].strip() and not text.strip() for name, text in perturbed.items())
        return not is_wiped and all(original[name] == perturbed[name] for name in self.fixed_columns)

    def can_attack(self, original: Columns) -> bool:
        return True

    def attacked_columns(self, original: Columns, task: Task) -> list[str]:
        return list(self.columns)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        goal = attacks_on(victim).goal(victim)
        rules = [admitted, *self._word_rules, *(rule for rule in self.constraints if isinstance(rule, Constraint))]
        search = EveryCandidateSearch(repeats=not self._is_function, seed=self.seed)
        try:
            attack = ProbeAttack(goal, rules, self._transformation, search)
        except ValueError as error:
            raise ProbeError(f"The threat {self.name} cannot be built: {describe_error(error)}") from error
        return [Stage(self.name, attack, queries=self.most_queries)]


def _source_of(proposer: object) -> str:
    """It stands for a proposer that answers differently each time, as a language model may."""
    with suppress(OSError, TypeError):
        return inspect.getsource(proposer if inspect.isroutine(proposer) else type(proposer))
    return type(proposer).__qualname__
