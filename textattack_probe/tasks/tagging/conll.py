"""Reads CoNLL's format: a token and its tag on each line, and an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from textattack_probe.datasets.decoding import TextFile
from textattack_probe.datasets.table import Record, Table, table_of
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.tagging.entities import Entity
from textattack_probe.tasks.tagging.type_names import split_tag

TOKENS, TAGS = "tokens", "tags"
_ENDINGS = (".conll", ".conllu", ".iob", ".iob2", ".bio")
_TAG = re.compile(r"O|[BIESLU][-_]\S+")
_TYPE = re.compile(r"[^\W\d][\w-]*")
_HEADER = re.compile(r"(?i)(ner)?[ _-]?(tags?|labels?)?")
_SAMPLE_CHARACTERS = 100_000
_MOSTLY = 0.8


@dataclass(frozen=True, slots=True)
class _Layout:
    width: int
    token: int
    tag: int
    tags: re.Pattern[str]

    def fits(self, cells: Sequence[str]) -> bool:
        return len(cells) == self.width and bool(self.tags.fullmatch(cells[self.tag]))


def read_conll(text: TextFile) -> Table | None:
    """Read a row for each sentence, or return None if the file is in another format."""
    lines = text.start(_SAMPLE_CHARACTERS).splitlines()
    if (layout := _layout_of(lines, is_named=text.file.suffix in _ENDINGS)) is None:
        if text.file.suffix in _ENDINGS:
            raise ProbeError(f"{text.file.name} has no column of tags such as O and B-PER beside its tokens.")
        return None
    return table_of(text.file.name, text.file.kept_if_small(lambda: _sentences(text, layout)))


def are_tags(cells: Iterable[object]) -> bool:
    """Whether a table's column has a token's tag in each row."""
    tags = set(map(str, cells))
    return {"O"} < tags and all(map(_TAG.fullmatch, tags))


def _cells(line: str) -> list[str]:
    """Only tabs and plain spaces part columns, since a token may be another kind of space."""
    parts = line.split("\t") if "\t" in line.strip("\t") else line.split(" ")
    return [cell for part in parts if (cell := part.strip(" \t\r\n"))]


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith(("#", "-DOCSTART-"))


def _layout_of(lines: Iterable[str], *, is_named: bool) -> _Layout | None:
    rows = [cells for cells in map(_cells, lines) if cells and not _is_comment(cells)]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))

    def holds_tags(column: Sequence[str]) -> bool:
        tags = list(filter(_TAG.fullmatch, column))
        is_enough = len(tags) >= _MOSTLY * (len(rows) - 1) and len(set(tags)) >= (1 if is_named else 2)
        # CoNLL-2003 has phrases, tagged in the same way, before its names.
        return is_enough and not {"B-NP", "I-NP"} & set(tags)

    token = int(width > 2 and all(cell.isdigit() for cell in columns[0][1:]))
    tagged = [place for place in range(token + 1, width) if holds_tags(columns[place])]
    if tagged and (is_named or "O" in columns[tagged[0]]):
        return _Layout(width, token, tagged[0], _TAG)
    return _Layout(width, token, width - 1, _TYPE) if is_named and width > 1 and "O" in columns[-1] else None


def _sentences(text: TextFile, layout: _Layout) -> Iterator[Record]:
    numbered = ((number, _cells(line)) for number, line in enumerate(text.lines(), start=1))
    for _, block in groupby(numbered, key=lambda line: bool(line[1])):
        lines = [(number, cells) for number, cells in block if cells and _is_token(number, cells, layout, text)]
        if lines:
            tokens, tags = ([cells[place] for _, cells in lines] for place in (layout.token, layout.tag))
            yield Record(f"line {lines[0][0]}", {TOKENS: tokens, TAGS: tags})


def _is_token(number: int, cells: Sequence[str], layout: _Layout, text: TextFile) -> bool:
    if cells[0] == "-DOCSTART-" or (number == 1 and _HEADER.fullmatch(cells[-1])):
        return False
    if not (layout.fits(cells) or _is_comment(cells)):
        raise ProbeError(
            f"{text.file.name}, line {number}: {' '.join(cells)[:60]!r} is not a token with its tag. The other lines "
            f"have {layout.width} columns, and a tag such as O or B-PER in column {layout.tag + 1}."
        )
    return layout.fits(cells)


def tagged_sentence(tokens: Sequence[str], tags: Sequence[str]) -> tuple[str, list[Entity]]:
    """Join the tokens with spaces, and read tags of any scheme: IO, IOB1, IOB2, BIOES or BILOU."""
    entities: list[Entity] = []
    is_open = False
    for start, token, tag in zip(accumulate((len(one) + 1 for one in tokens), initial=0), tokens, tags, strict=False):
        prefix, label = split_tag(tag)
        if is_open and prefix in ("", "I", "E", "L") and label == entities[-1].label:
            entities[-1] = Entity(entities[-1].start, start + len(token), label)
        elif tag != "O":
            entities.append(Entity(start, start + len(token), label))
        is_open = tag != "O" and prefix in ("", "B", "I")
    return " ".join(tokens), entities
