"""Reads fastText's format: one example a line, with labels such as `__label__positive`."""

import re
from collections.abc import Collection, Iterator

from textattack_probe.datasets.decoding import TextFile
from textattack_probe.datasets.delimited import SEPARATORS
from textattack_probe.datasets.grids import HEADER_WITHIN, names_in
from textattack_probe.datasets.table import Record, Table, table_of
from textattack_probe.text.labels import FASTTEXT_PREFIX

_LABEL = re.compile(rf'(?<!\S){FASTTEXT_PREFIX}([^\s,;|"]+)(?:\s|$)')
_SAMPLE_CHARACTERS = 100_000


def holds_fasttext(text: TextFile, wanted: Collection[str]) -> bool:
    """A file with a header or with further columns is a table, whose labels may have the prefix too."""
    lines = [line for line in text.start(_SAMPLE_CHARACTERS).splitlines() if line.strip()][:HEADER_WITHIN]
    labelled = [line for line in lines if _LABEL.search(line)]
    if not labelled or any(name.isdigit() for name in wanted):
        return False
    if all("\t" in _text_in(line) for line in labelled):
        return False
    if lines[0] == labelled[0]:
        return True
    has_header = "\t" in lines[0] or names_in(re.split(f"[{SEPARATORS}]", lines[0]), wanted)
    return not has_header and 2 * len(labelled) >= len(lines)


def read_fasttext(text: TextFile) -> Table:
    several = any(len(_LABEL.findall(line)) > 1 for line in text.lines())

    def records() -> Iterator[Record]:
        for number, line in enumerate(text.lines(), start=1):
            if line.strip():
                labels = _LABEL.findall(line)
                label = labels if several else "".join(labels)
                yield Record(f"line {number}", {"text": _text_in(line), "label": label})

    return table_of(text.file.name, text.file.kept_if_small(records))


def _text_in(line: str) -> str:
    return _LABEL.sub("", line).strip()
