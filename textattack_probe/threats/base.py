"""What a threat is made of."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar

from textattack import Attack
from textattack.shared import AttackedText

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.datasets.rows import Rows
from textattack_probe.language.profiles import ENGLISH, Language
from textattack_probe.runs.plan import Study, ThreatRecord
from textattack_probe.runtime.language.scripts import is_mostly_in
from textattack_probe.tasks import TASKS, Task
from textattack_probe.tasks.names import CLASSIFICATION
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Columns
from textattack_probe.victims.base import Victim

MOST_VARIANTS = 8
_MOST_KINDS = 5


@dataclass(frozen=True, slots=True)
class Stage:
    """One attack of a threat's cascade."""

    name: str
    attack: Attack
    # It ends once this threat's stages have together sent so many distinct inputs to the network, or by itself.
    effort: int | None = None
    # Whether it goes on from the attempt that came closest under the next weaker threat.
    continues: bool = False
    # Whether it is only for a model that can abstain and has not yet done so.
    seeks_abstention: bool = False
    # Whether it tries each kind of trick for the report, and so runs on an example that is broken already too.
    surveys: bool = False
    # Whether it tries every text that the threat admits, if its effort allows.
    certifies: bool = False
    # Whether it is left out where the attack before it found the example out of reach.
    in_reach_only: bool = False
    # The most attempts of an attack that has no `effort`, and ends by itself.
    queries: int = 0


@dataclass(frozen=True, slots=True)
class Source:
    """What a threat may read its options against."""

    rows: Rows
    detect: str | int | None
    largest_size: int  # The greatest K of the check's threats of this family.


@dataclass(frozen=True, slots=True)
class SpareRows:
    """Rows outside the sample, each with its truth, in random order."""

    like_the_sample: Sequence[tuple[Columns, object]] = ()
    harmless: Sequence[tuple[Columns, object]] = ()  # A detector's rows of other classes.


@dataclass(kw_only=True)
class Threat(ABC):
    """What an attacker may do to a text, and the attacks that try it. Make your own with `Threat.of`."""

    # The fields that a subclass adds are its own options, which `ThreatOptions` declares under the same names.

    size: int = 1  # The K of a name such as `typos:K`.
    task: str = CLASSIFICATION
    language: Language = field(default_factory=lambda: ENGLISH)
    seed: int = 0
    protection: Protection = field(default_factory=Protection)

    family: ClassVar[str]
    version: ClassVar[int]  # Raise it whenever a score can move.
    sized: ClassVar[bool] = False
    largest_size: ClassVar[int] = 10
    most_copies: ClassVar[int] = MOST_VARIANTS + _MOST_KINDS  # How many texts a sampled threat asks about.
    expensive: ClassVar[bool] = False  # Whether `admits` runs a helper model.
    only_adds_text: ClassVar[bool] = False
    needs_language: ClassVar[bool] = True  # Whether it only works in the languages that we have a record of.
    edits_typed_text: ClassVar[bool] = False  # Whether it changes a reader's question, and not the passage.
    stand_in: ClassVar[str | None] = None  # The standard threat in its place, in a language that it lacks.
    never_inherited: ClassVar[tuple[str, ...]] = ()  # Options that a baseline cannot give, as they may name a server.
    # Whether the attack's own goal says what a success is, and its best attempt is kept even if it did no harm.
    follows_goal: ClassVar[bool] = False
    # What `defend auto` tries against it: kinds of defense, `LETTERS`, and `AUGMENT` for training on its own texts.
    remedies: ClassVar[tuple[str, ...]] = ()
    # For the report: what it does, in a phrase that needs no manual, and each of its kinds in plain words.
    gloss: ClassVar[str] = ""
    kinds: ClassVar[Mapping[str, str]] = {}

    @staticmethod
    def of(transformation: object, constraints: Sequence[object] = (), *, name: str | None = None) -> "Threat":
        """Return a threat for `check`, under which the attacker may do whatever `transformation` proposes.

        Args:
            transformation: Any TextAttack transformation, or a function from a text to a list of its variants.
            constraints: Any TextAttack constraints. A transformation may change each word once, unless they forbid it.
            name: One word, for the report and `fail_under`. By default the transformation's own name.

        Example:
            from textattack.transformations import WordSwapQWERTY

            slips = Threat.of(WordSwapQWERTY(random_one=False), [EditBudget(max_words=1)], name="slips")
            print(check("my-model", [("A warm, funny film.", 1)], threats=[slips]).summary.threats["slips"].value)
        """
        from textattack_probe.threats.own import OwnThreat  # It is a subclass.

        return OwnThreat.checked(transformation, constraints, name)

    @classmethod
    def pattern(cls) -> str:
        return f"{cls.family}:K" if cls.sized else cls.family

    @classmethod
    def own_options(cls) -> dict[str, object]:
        """Return the defaults of its own options, by name."""
        return {one.name: one.default for one in fields(cls)[len(fields(Threat)) :]}

    def read_option(self, name: str, value: object, source: Source) -> object:
        """Turn the value that a user gave into the one that decides the results, which is stored as JSON."""
        return value

    def record(self, victim: Victim) -> ThreatRecord:
        """Describe it for the run's plan."""
        settings = {"language": self.language.code, "keep": sorted(set(self.protection.keep))}
        settings |= {name: getattr(self, name) for name in self.own_options()}
        return ThreatRecord(
            self.version,
            self.description,
            settings,
            searched=isinstance(self, SearchedThreat),
            gloss=self.gloss,
            kinds=dict(self.kinds),
            phrases=list(self.filler),
        )

    @property
    def filler(self) -> Sequence[str]:
        """The sentences that its attacker could add without end, and so push a text beyond the model's window."""
        return ()

    @classmethod
    def works_in(cls, language: Language) -> bool:
        return True

    @property
    def stepwise(self) -> bool:
        """Whether its attacks go on from those of the size below, which then run first."""
        return True

    @property
    def name(self) -> str:
        return f"{self.family}:{self.size}" if self.sized else self.family

    @property
    @abstractmethod
    def description(self) -> str:
        """A few plain words that can be a sentence's subject: `One typo`."""

    def admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        """Whether the attacker may turn one example into the other."""
        if any(original[name] != perturbed[name] for name in original.keys() - self.open_columns(original).keys()):
            return False
        return self.protection.holds_kept(original, perturbed) and self._admits(original, perturbed, truth)

    @abstractmethod
    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        """The threat's own rules, which include that addresses and numbers stay."""

    def may_admit(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        """The part of an expensive `admits` that is worth running before the victim is asked."""
        return [True] * len(candidates)

    def can_attack(self, original: Columns) -> bool:
        """Whether the attacks' failure on a text would mean anything."""
        is_in_script = all(is_mostly_in(text, self.language.script) for text in original.values())
        return is_in_script and (self.only_adds_text or self._has_text_to_edit(self.open_columns(original)))

    def open_columns(self, original: Columns) -> Columns:
        """Return the columns without a reader's passage, if its attacker has only the question."""
        if not self.edits_typed_text:
            return original
        return {name: original[name] for name in TASKS[self.task].typed_columns(original)}

    def _has_text_to_edit(self, original: Columns) -> bool:
        """A doubled space between a link and a number is no attack."""
        for text in original.values():
            protected = {at for start, end in self.protection.spans(text) for at in range(start, end)}
            if any(character.isalpha() and at not in protected for at, character in enumerate(text)):
                return True
        return False

    def attacked_columns(self, original: Columns, task: Task) -> list[str]:
        """Return the columns that its attacker changes. For a reader, that is the passage or the question."""
        typed = task.typed_columns(original)
        adds_text = task.adds_text and not self.edits_typed_text
        return [column for column in original if column not in typed] if adds_text else typed

    def weaker(self, among: Collection[str]) -> "Threat | None":
        """The threat whose survivors this one starts from. `among` are the names of a check's threats."""
        sizes = (size for size in range(self.size - 1, 0, -1) if self.stepwise or f"{self.family}:{size}" in among)
        size = next(sizes, None)
        return replace(self, size=size) if size else None


class SearchedThreat(Threat):
    """An attacker who looks for the worst text."""

    @abstractmethod
    def stages(self, victim: Victim, admitted: "Admitted") -> list[Stage]:
        """The cascade, cheapest first. Every attack has `admitted` among its constraints."""

    def label_only_stages(self, victim: Victim, admitted: "Admitted") -> list[Stage]:
        """The cascade for a classifier that gives no scores."""
        return self.stages(victim, admitted)


class StudyingThreat(SearchedThreat):
    """An attacker who first studies the model on other rows. That happens once for a run, which stores the study."""

    least_spare_rows: ClassVar[int] = 0
    study: Study | None = None  # It is set before `stages` is called, once the run has it.

    @abstractmethod
    def make_study(self, victim: Victim, rows: SpareRows, max_seconds: float) -> Study:
        """Study the model. `max_seconds` is the longest wait for one batch of answers."""

    @abstractmethod
    def most_study_queries(self, rows: SpareRows) -> int: ...


class SampledThreat(Threat):
    """No attacker: the score is the mean over random changes."""

    def attacked_columns(self, original: Columns, task: Task) -> list[str]:
        return task.typed_columns(original)

    @abstractmethod
    def variants(self, original: Columns, typed: Sequence[str], truth: object = None) -> list[Columns]:
        """Return changed copies of an example. Only the columns `typed` differ."""

    @abstractmethod
    def one_of_each_kind(self, original: Columns, typed: Sequence[str], truth: object = None) -> dict[str, Columns]:
        """Return a copy for each kind. It is the original where the kind is the text's own style."""


class Admitted(TextConstraint):
    """A threat as a constraint. It judges against the example itself, also when an attack starts from a copy."""

    def __init__(self, threat: Threat) -> None:
        super().__init__()
        self.threat, self.expensive = threat, threat.expensive
        self.original: Columns = {}
        self.truth: object = None

    def admits(self, perturbed: Columns) -> bool:
        return self.threat.admits(self.original, perturbed, self.truth)

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        return [self.admits(candidate) for candidate in candidates]

    def screen(self, candidates: list[AttackedText], reference: AttackedText) -> list[AttackedText]:
        verdicts = self.threat.may_admit(self.original, [columns_of(text) for text in candidates])
        return [text for text, passes in zip(candidates, verdicts, strict=True) if passes]


def in_words(count: int, noun: str) -> str:
    """`One typo`, `Two typos`."""
    numbers = "One Two Three Four Five Six Seven Eight Nine Ten".split()  # noqa: SIM905
    return f"{numbers[count - 1]} {noun}{'s' * (count > 1)}"
