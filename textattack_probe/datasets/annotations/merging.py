"""Merges what the annotators said about each text into one row."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from textattack_probe.datasets.cells import structure_in
from textattack_probe.datasets.columns import LABEL, find_column, named, the_only
from textattack_probe.datasets.table import Record, Table, about_rows, is_blank, table_of
from textattack_probe.errors import ProbeError

Labels = list[object]


@dataclass(frozen=True, slots=True)
class Annotation:
    """What one annotator said about one text. A text that nobody judged has one too, without `answers`."""

    key: Hashable  # the same for all annotations of a text
    record: Record  # the text's own fields
    answers: Mapping[str, Labels] | None  # the chosen labels, by the name of the question
    answers_all: bool = True  # whether a question that is not in `answers` was answered with no label


def as_labels(cell: object) -> Labels:
    """Return the labels in a cell that holds one, a list of them or none."""
    value = structure_in(cell)
    if isinstance(value, list):
        return value
    return [] if is_blank(value) else [value]


def object_in(cell: object) -> Mapping[str, object]:
    """Return the JSON object that a cell holds, or an empty one."""
    value = structure_in(cell)
    return value if isinstance(value, dict) else {}


def objects_in(cell: object) -> list[Mapping[str, object]]:
    """Return the JSON objects that a cell lists."""
    return [one for one in as_labels(cell) if isinstance(one, dict)]


def merged(
    table: Table, annotations: Sequence[Annotation], asked: list[str], multi_label: bool, unlabelled: bool
) -> tuple[Table, list[str]]:
    """Return a table with a row for each text that has an agreed label, and its label columns."""
    records: dict[Hashable, Record] = {}
    for one in annotations:
        records.setdefault(one.key, one.record)
    texts = replace(table_of(table.source, records.values(), table.class_names), notices=table.notices)
    questions = list(dict.fromkeys(name for one in annotations for name in one.answers or ()))
    if unlabelled:
        return texts, asked
    if not questions:
        notice = f"{table.source} is an annotation tool's export, and no annotation in it gives a class."
        return replace(texts, notices=[*texts.notices, notice]), asked
    question = _the_question(texts, questions, asked)
    if question is None:
        return texts, asked
    votes: dict[Hashable, list[Labels]] = defaultdict(list)
    for one in annotations:
        if one.answers is not None and (one.answers_all or question in one.answers):
            votes[one.key].append(one.answers.get(question, []))
    return _labelled(texts, records, votes, question, multi_label), [question]


def _the_question(texts: Table, questions: list[str], asked: Sequence[str]) -> str | None:
    """Return None if the user names columns among the texts' own fields."""
    if not asked:
        return the_only(texts, named(questions, LABEL) or questions, "label", "label_column= or --label-column")
    everything = replace(texts, columns=list(dict.fromkeys([*texts.columns, *questions])))
    chosen = [find_column(everything, name) for name in asked]
    if set(chosen).isdisjoint(questions):
        return None
    if len(chosen) > 1:
        raise ProbeError(f"{texts.source} is an annotation tool's export. Name one of its questions as the label.")
    return chosen[0]


def _labelled(
    texts: Table,
    records: Mapping[Hashable, Record],
    votes: Mapping[Hashable, list[Labels]],
    question: str,
    multi_label: bool,
) -> Table:
    given = [labels for own in votes.values() for labels in own]
    # Where classes exclude each other, an annotator who chose none has not answered.
    is_a_lone_tag = len({str(label) for labels in given for label in labels}) == 1 and not all(given)
    as_lists = multi_label or is_a_lone_tag or any(len(labels) > 1 for labels in given)
    kept, unanswered, disputed = [], [], []
    for key, record in records.items():
        own = [labels for labels in votes.get(key, ()) if labels or as_lists]
        if not own:
            unanswered.append(record)
        elif (labels := _majority(own)) is None:
            disputed.append(record)
        else:
            kept.append(replace(record, cells={**record.cells, question: labels if as_lists else labels[0]}))
    notices = [
        *about_rows(texts.source, unanswered, "Texts without an accepted annotation are left out"),
        *about_rows(texts.source, disputed, "Texts on which no majority of the annotators agrees are left out"),
    ]
    if not kept:
        raise ProbeError(f"{' '.join(notices)} That leaves none. To test the texts alone, give --unlabelled.")
    return replace(table_of(texts.source, kept, texts.class_names), notices=[*texts.notices, *notices])


def _majority(votes: Sequence[Labels]) -> Labels | None:
    keys = [tuple(sorted(map(str, labels))) for labels in votes]
    winner, count = Counter(keys).most_common(1)[0]
    return votes[keys.index(winner)] if 2 * count > len(votes) else None
