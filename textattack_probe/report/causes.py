"""A run's failures in groups that the model's owner can act on. One failure can have several causes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from rapidfuzz.distance import OSA

from textattack_probe.report.failures import Failure, failures_of
from textattack_probe.runs.plan import Plan, ThreatRecord
from textattack_probe.runs.records import Result
from textattack_probe.text.causes import Cause
from textattack_probe.text.changes import WORD, Change, find_changes
from textattack_probe.text.passages import added_span, sentences

_MOST_OF_A_SORT = 10
# Of more changed words, none can be said to carry the answer.
_MOST_WORDS_BLAMED = 2
_EASIEST_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Group:
    """The examples that have one cause, each with one of its failures. The first is the one to show."""

    cause: Cause
    by_accident: bool
    failures: list[Failure]

    @property
    def title_parts(self) -> list[tuple[str, str]]:
        """Our own words, each followed by one of the user's names."""
        names = self.cause.names
        return list(zip_longest(self.cause.title.split("{}", len(names)), names, fillvalue=""))

    @property
    def threats(self) -> list[str]:
        return list(dict.fromkeys(failure.result.threat for failure in self.failures))


def grouped_failures(plan: Plan, results: Iterable[Result]) -> list[Group]:
    """Return the groups, the largest first. Every broken example is in one at least, under each threat."""
    order = list(plan.threats)
    ordered = sorted(results, key=lambda result: (order.index(result.threat), result.id))
    explained = [(own, list(_explained(own, plan))) for result in ordered if (own := failures_of(result, plan))]
    wanted = _worth_naming(_groups((pair for _, pairs in explained for pair in pairs), plan))
    kept: list[tuple[Cause, Failure]] = []
    for (first, *_), pairs in explained:
        threat = plan.threats[first.result.threat]
        named = [(cause, failure) for cause, failure in pairs if (cause, not threat.searched) in wanted]
        kept += named or [(Cause(f"{threat.description}, each time in another way"), first)]
    return _largest_first(_groups(kept, plan))


def _groups(pairs: Iterable[tuple[Cause, Failure]], plan: Plan) -> list[Group]:
    found: dict[tuple[Cause, bool], dict[str, Failure]] = defaultdict(dict)
    for cause, failure in pairs:
        found[cause, not plan.threats[failure.result.threat].searched].setdefault(failure.result.id, failure)
    return [Group(*key, sorted(own.values(), key=_effort_to_read)) for key, own in found.items()]


def _effort_to_read(failure: Failure) -> tuple[float, int, str]:
    result = failure.result
    return -(result.clean_score or 0), abs(sum(map(len, result.original.values())) - _EASIEST_LENGTH), result.id


def _worth_naming(groups: Sequence[Group]) -> set[tuple[Cause, bool]]:
    """There is no end to words and phrases, and one that occurs once is no pattern."""
    wanted, taken = set(), Counter[tuple[str, bool]]()
    for group in sorted(groups, key=lambda one: (-len(one.failures), one.cause.names)):
        taken[sort := (group.cause.title, group.by_accident)] += 1
        if not group.cause.names or (len(group.failures) > 1 and taken[sort] <= _MOST_OF_A_SORT):
            wanted.add((group.cause, group.by_accident))
    return wanted


def _largest_first(groups: Sequence[Group]) -> list[Group]:
    """Among equals, the threat that has had fewer turns comes first. Each shows a new example if it can."""
    waiting, ranked = list(groups), []
    turns, shown = Counter[str](), Counter[str]()
    while waiting:
        waiting.remove(
            group := min(waiting, key=lambda one: (-len(one.failures), turns[one.failures[0].result.threat]))
        )
        ranked.append(replace(group, failures=sorted(group.failures, key=lambda one: shown[one.result.id])))
        turns[group.failures[0].result.threat] += 1
        shown[ranked[-1].failures[0].result.id] += 1
    return ranked


def _explained(failures: Sequence[Failure], plan: Plan) -> Iterator[tuple[Cause, Failure]]:
    """Yield the causes of one result's failures, each with the failure that shows it."""
    first, result = failures[0], failures[0].result
    threat = plan.threats[result.threat]
    kinds = [(Cause(threat.kind_in_words(one.kind)), one) for one in failures if one.kind]
    yield from kinds
    own: list[Cause] = []
    if first.output == plan.abstain_class:
        yield Cause("The model declines to answer"), first
    else:
        own = plan.task_rules.causes(result.original, first.perturbed, first.clean_output, first.output, plan.labels)
        yield from ((cause, first) for cause in own)
    if first.kind is None and (threat.blames_words or not (result.tricks or own)):
        yield from ((cause, first) for cause in _in_the_text(first, threat, has_kind=bool(kinds)))


def _in_the_text(failure: Failure, threat: ThreatRecord, *, has_kind: bool) -> Iterator[Cause]:
    original = failure.result.original
    additions = [one for name, old in original.items() for one in _additions(old, failure.perturbed[name])]
    for place, text in additions:
        yield from _phrases(text, threat)
        if not (failure.result.tricks or threat.phrases):
            yield Cause(f"Words added {place}")
    if additions:
        return
    changes = find_changes(original, failure.perturbed)
    if added := [one.new for one in changes if len(one.new.split()) > len(one.old.split()) + 1]:
        yield from (cause for text in added for cause in _phrases(text.strip(), threat))
        if not has_kind:
            yield Cause("Added phrases together with changed words")
        return
    words = [word for change in changes for word in WORD.findall(change.old.lower())]
    if threat.searched and len(words) <= _MOST_WORDS_BLAMED:
        yield from (Cause("The answer hangs on the word {}", (word,), is_quoted=True) for word in words)
    if not has_kind:
        yield from map(Cause, filter(None, map(_kind_of, changes)))


def _phrases(added: str, threat: ThreatRecord) -> list[Cause]:
    phrases = [phrase for phrase in threat.phrases if f" {phrase} " in f" {added} "] or sentences(added)
    return [
        Cause("The added phrase {}", (phrase,), is_quoted=True) for one in phrases if (phrase := one.strip(".,:; "))
    ]


def _additions(old: str, new: str) -> list[tuple[str, str]]:
    """Return where whole words were added to a text that is otherwise the same, and which."""
    core = old.rstrip().rstrip(".!? ").lower()  # An added phrase may change the first letter's case, and the last mark.
    start = new.lower().find(core) if core and old != new else -1
    if start >= 0:
        before, after = new[:start], new[start + len(core) :]
        if before[-1:].isalnum() or after[:1].isalnum():
            return []
        found = [("before the text", before), ("after the text", after.lstrip(".!?"))]
    else:
        span = added_span(old, new)
        found = [("inside the text", new[slice(*span)])] if span and len(new[slice(*span)].split()) > 1 else []
    return [(place, text.strip()) for place, text in found if WORD.search(text)]


def _kind_of(change: Change) -> str | None:
    old, new = change.old, change.new
    if old.casefold() == new.casefold():
        return "A change of letter case"
    if not (WORD.search(old) and WORD.search(new)):
        return None
    if old.replace(" ", "") == new.replace(" ", ""):
        return "A word split in two, or joined to the next"
    if OSA.distance(old, new) == 1:
        return "A misspelled word"
    return "A word replaced by another" if WORD.fullmatch(old) and WORD.fullmatch(new) else None
