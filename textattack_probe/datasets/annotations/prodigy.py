"""Reads Prodigy's exports, in which `answer` says whether a row's labels hold."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from textattack_probe.datasets.annotations.merging import Annotation, Labels, as_labels, objects_in
from textattack_probe.datasets.columns import name_key
from textattack_probe.datasets.table import Record, Table, is_blank
from textattack_probe.text.labels import label_key

_VOTES = {"accept": 1, "reject": -1, "ignore": 0, "": 0}
_BOOKKEEPING = {"label", "accept", "answer", "options", "config", "meta", "score", "priority", "spans", "tokens"}


def annotations_in(table: Table, asked: Sequence[str], multi_label: bool) -> list[Annotation]:
    if "answer" not in table.columns or "answer" in map(name_key, asked):
        return []
    answers = [label_key(cell) for cell in table.first_cells("answer") if not is_blank(cell)]
    if 2 * sum(answer in _VOTES for answer in answers) <= len(answers):
        return []
    if "accept" in table.columns:
        return [_choice(table, record) for record in table.records]
    return _verdicts(table, multi_label) if "label" in table.columns else []


def _vote(table: Table, record: Record) -> int:
    cell = record.cells.get("answer")
    answer = "" if is_blank(cell) else label_key(cell)
    if answer not in _VOTES:
        raise table.refusal(record, "'answer' must be accept, reject or ignore, as Prodigy writes it.")
    return _VOTES[answer]


def _text_of(record: Record) -> Record:
    cells = record.cells.items()
    return Record(record.place, {name: cell for name, cell in cells if name not in _BOOKKEEPING and name[:1] != "_"})


def _key(record: Record) -> str:
    """A text has a row for each annotator and for each label that was asked about."""
    return str(sorted(_text_of(record).cells.items()))


def _choice(table: Table, record: Record) -> Annotation:
    """Read a row of the `choice` interface. An option's text stands for its number, which is no class's."""
    options = objects_in(record.cells.get("options"))
    names = {str(one["id"]): one["text"] for one in options if isinstance(one.get("id"), int) and "text" in one}
    chosen = as_labels(record.cells.get("accept", record.cells.get("label")))
    labels = [names.get(str(one), one) for one in chosen]
    return Annotation(_key(record), _text_of(record), {"label": labels} if _vote(table, record) > 0 else None)


def _verdicts(table: Table, multi_label: bool) -> list[Annotation]:
    """Read the rows of the `classification` interface, each of which accepts or rejects one label."""
    records: dict[str, Record] = {}
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for record in table.records:
        records.setdefault(key := _key(record), _text_of(record))
        for label in as_labels(record.cells.get("label")):
            tallies[key][str(label)] += _vote(table, record)
    every = {label for tally in tallies.values() for label in tally}
    independent = multi_label or any(len(+tally) > 1 for tally in tallies.values())
    annotations = []
    for key, record in records.items():
        labels = _known_labels(tallies[key], every, independent)
        annotations.append(Annotation(key, record, None if labels is None else {"label": labels}))
    return annotations


def _known_labels(tally: Counter[str], every: set[str], independent: bool) -> Labels | None:
    """Return a text's labels, or None if the verdicts leave them open. A rejection does not tell the right class."""
    accepted: Labels = list(+tally)
    rejected = list(-tally)
    is_complete = len(accepted) + len(rejected) == len(every)
    if independent:
        return accepted if is_complete else None
    if rejected and len(every) == 1:
        return [f"not {rejected[0]}"]
    return accepted or None
