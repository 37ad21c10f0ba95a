"""Reads BEIR's layout: corpus.jsonl, queries.jsonl, and the judgements in qrels/SPLIT.tsv."""

import os
from dataclasses import replace
from pathlib import Path

from textattack_probe.datasets.columns import named, the_only
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.table import Record, Table, table_of, text_of
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.retrieval.corpus import ID_NAMES, beir_file, id_in
from textattack_probe.text.passages import QUESTION_NAMES

SCORE_NAMES = ("score", "relevance", "label", "relevant", "isrelevant")
_QUERY_IDS = ("queryid", "qid", "questionid")
_SPLITS = ("test", "dev")


def beir_folder(data: object) -> Path | None:
    """Return the folder, if the data names it or one of its three files."""
    if not isinstance(data, str | os.PathLike) or not (path := Path(data).expanduser()).exists():
        return None
    if not path.is_dir():
        is_one_of_them = path.name.partition(".")[0] in ("queries", "qrels") or path.parent.name == "qrels"
        if not is_one_of_them:
            return None
        path = path.parent.parent if path.parent.name == "qrels" else path.parent
    has_judgements = (path / "qrels").is_dir() or beir_file(path, "qrels")
    return path if has_judgements and beir_file(path, "queries") else None


def read_beir(folder: Path, data: object, source: SourceOptions) -> Table:
    """Return one row for each judgement, with its question."""
    queries = read_table(beir_file(folder, "queries"), SourceOptions(["id", "text"], source.encoding))
    own_id = the_only(queries, named(queries.columns, {"id", *_QUERY_IDS}), "id", "the column name _id")
    text = the_only(queries, named(queries.columns, {"text", *QUESTION_NAMES}), "question", "the column name text")
    questions: dict[str, str] = {}
    for record in queries.records:
        if not (question := text_of(queries, record, text)).strip():
            raise queries.refusal(record, "the question is empty.")
        if questions.setdefault(query_id := id_in(queries, record, own_id), question) != question:
            raise queries.refusal(record, f"the id {query_id!r} is that of an earlier question with another text.")

    wanted = [*_QUERY_IDS, *ID_NAMES, *SCORE_NAMES]
    table = read_table(_judgements(folder, Path(str(data)), source.split), replace(source, wanted=wanted, split=None))
    columns = [named(table.columns, names) for names in (_QUERY_IDS, ID_NAMES, SCORE_NAMES)]
    if not any(columns) and len(table.columns) in (2, 3, 4):  # Without a header, and as TREC has them.
        first, *others = table.columns
        columns = [[first], others[-2:][:1], others[-2:][1:]]
    asked, passage = (the_only(table, one, "ids", "the header query-id, corpus-id, score") for one in columns[:2])

    def joined(record: Record) -> Record:
        if (query_id := id_in(table, record, asked)) not in questions:
            raise table.refusal(record, f"{queries.source} has no question with the id {query_id!r}.")
        score = {"score": record.cells.get(columns[2][0])} if columns[2] else {}
        cells = {"id": query_id, "question": questions[query_id], "relevant_ids": id_in(table, record, passage)}
        return Record(record.place, cells | score)

    return table_of(table.source, map(joined, table.records))


def _judgements(folder: Path, named_file: Path, split: str | None) -> Path:
    files = {path.name.partition(".")[0]: path for path in sorted(folder.glob("qrels/[!.]*"))}
    if named_file.parent.name == "qrels":
        return named_file
    if not files and (only := beir_file(folder, "qrels")):
        return only
    name = split or next((one for one in _SPLITS if one in files), next(iter(files), "") if len(files) == 1 else "")
    if name not in files:
        raise ProbeError(f"Name one of the splits in {folder / 'qrels'} with --split: {', '.join(files) or 'none'}.")
    return files[name]
