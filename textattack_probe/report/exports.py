"""A run's adversarial texts as a data file that `load_dataset` reads back."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from textattack_probe.datasets.columns import PAIRS, name_key
from textattack_probe.datasets.rows import Example
from textattack_probe.datasets.squad_files import write_squad
from textattack_probe.errors import ProbeError
from textattack_probe.options import ExportOptions
from textattack_probe.report.replays import OUT_OF_REACH, data_of_tests, function_of, source_of_tests
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import DERIVED, FINGERPRINT, PLAN, REPLIES, RESULTS, REVIEW, Result
from textattack_probe.runs.review import write_review
from textattack_probe.runs.store import Run
from textattack_probe.tasks.names import QUESTION_ANSWERING
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import as_given
from textattack_probe.utils.counting import counted
from textattack_probe.utils.digests import file_digest
from textattack_probe.utils.files import replacing
from textattack_probe.utils.spreadsheet import write_csv

_NAMES = {"squad": "adversarial.json", "csv": "adversarial.csv", "jsonl": "adversarial.jsonl", "review": REVIEW}
_TESTS = "test_failures.py"
_OF_THE_RUN = (PLAN, RESULTS, FINGERPRINT, REPLIES, *DERIVED)
_LEDGER = ".exported"  # The digests of the files that export wrote, and so may replace.


def export(options: ExportOptions) -> tuple[Path, int]:
    """Write the file, and return its path and how many adversarial texts it holds."""
    run = _opened(options)
    _refuse_the_run_s_own(run, path := Path(options.out or run.folder / _NAMES[options.format]))
    if options.format == "review":
        return path, write_review(path, run.plan, run.stored_results())
    if path.resolve() == (run.folder / REVIEW).resolve():
        raise ProbeError(f"{path} is where the run's review belongs. Export to another file.")
    with tempfile.TemporaryDirectory() as scratch:
        count = _write(run, options.format, new := Path(scratch, "export"), successes_only=options.successes_only)
        _put_in_place(run, {path: new}, force=options.force)
    return path, count


def export_tests(options: ExportOptions) -> list[str]:
    """Write a test file with its data beside it, and return what the user needs to know about them."""
    run = _opened(options)
    path = Path(options.out or run.folder)
    path = path if path.suffix == ".py" else path / _TESTS
    if path.parent.is_file():
        raise ProbeError(f"--out {path.parent} is a file. Give a name that ends in .py, or a folder.")
    _refuse_the_run_s_own(run, data_path := path.with_suffix(".json"))
    function = function_of(run.plan, options.function)
    source, (data, count, left_out) = source_of_tests(run.plan, function, path), data_of_tests(run, function)
    with tempfile.TemporaryDirectory() as scratch:
        new = {path: Path(scratch, "tests"), data_path: Path(scratch, "data")}
        for file, text in zip(new.values(), (source, data), strict=True):
            file.write_text(text, encoding="utf-8")
        _put_in_place(run, new, force=options.force)
    notes = [
        f"Wrote {counted(count, 'text')} that fooled the model as tests: {path}, with its data in {data_path.name}"
    ]
    if left_out:
        notes.append(f"It leaves out {counted(left_out, 'failure')}, since {OUT_OF_REACH}.")
    if not function:
        notes.append(
            "No one function is the run's model. Name yours in MODEL at the top of that file, or with --function."
        )
    return [
        *notes,
        "What still fails is expected to. After a fix, run the file with Python, and then a relapse breaks the build.",
        "A replay flatters, and is no score: an attacker finds new texts. For a score, check the model again.",
    ]


def _opened(options: ExportOptions) -> Run:
    if options.name is not None:
        raise ProbeError("--name is for --format wheel. Name another format's file with --out.")
    return Run(Path(options.run))


def _refuse_the_run_s_own(run: Run, path: Path) -> None:
    if path.resolve() in {(run.folder / name).resolve() for name in _OF_THE_RUN}:
        raise ProbeError(f"{path} is part of the run. Export to another file.")


def _put_in_place(run: Run, new: Mapping[Path, Path], *, force: bool) -> None:
    """Copy each new file to its path, unless any of them would replace a file that is not as we wrote it."""
    ledger = run.folder / _LEDGER
    ours = [*(ledger.read_text().split() if ledger.exists() else ()), *map(file_digest, new.values())]
    for path in new:
        if path.is_file() and not force and file_digest(path) not in ours:
            raise ProbeError(f"{path} is no export of this run. Give another --out, or --force to replace it.")
    for path, source in new.items():
        with replacing(path) as file, source.open(encoding="utf-8", newline="") as content:
            shutil.copyfileobj(content, file)
    with suppress(OSError):  # A run that cannot be written to can still be exported.
        ledger.write_text("\n".join(dict.fromkeys(ours)))


def _write(run: Run, kind: str, path: Path, *, successes_only: bool) -> int:
    if kind == "squad" and run.plan.task_rules.model_task != QUESTION_ANSWERING:
        noun = run.plan.task_rules.model_noun
        raise ProbeError(f"{run.folder} is a {noun}'s run, and SQuAD is a format for questions. Use csv or jsonl.")

    def wanted(result: Result) -> bool:
        won = result.status == "succeeded"
        return result.perturbed != result.original and (won or not successes_only)

    rows = _rows(run.plan, filter(wanted, run.results()))
    if kind == "squad":
        questions: dict[Example, list[str]] = {}
        for result in (one for one in run.results() if one.truth is not None):
            example = Example(result.id, tuple(result.original.values()), _gold(result), result.title)
            # SQuAD's adversarial copies share their question, so a changed question has no place there.
            copied = wanted(result) and result.perturbed["question"] == result.original["question"]
            questions.setdefault(example, []).extend([result.perturbed["context"]] if copied else [])
        write_squad(path, questions.items())
        return sum(len(set(contexts)) for contexts in questions.values())
    with replacing(path) as file:
        if kind == "jsonl":
            file.writelines(json.dumps(dict(zip(_header(run.plan), row, strict=True))) + "\n" for row in rows)
        else:
            write_csv(
                file,
                _header(run.plan),
                ([json.dumps(c) if isinstance(c, dict | list) else c for c in row] for row in rows),
            )
    return sum(map(wanted, run.results()))


def _gold(result: Result) -> Answers:
    return Answers.parse(result.truth).located(result.original["context"])


def _header(plan: Plan) -> list[str]:
    # A pair under the user's own names would need options to be read again.
    known = len(plan.data.columns) == 1 or not plan.labels or tuple(map(name_key, plan.data.columns)) in PAIRS
    texts = plan.data.columns if known else ["text_a", "text_b"]
    # A model's own answer must not pass for a label when the file is read again.
    truth = [name if plan.data.labelled else f"clean_{name}" for name in plan.task_rules.truth_columns]
    threat = [] if plan.is_audit else ["threat"]
    return ["id", *texts, *truth, *threat, "attack", "status", *(f"original_{name}" for name in texts)]


def _rows(plan: Plan, results: Iterable[Result]) -> Iterator[list[object]]:
    copies: Counter[str] = Counter()
    for result in results:
        copies[result.id] += 1
        truth = plan.task_rules.truth_cells(result.truth, plan.labels, result.original, result.perturbed)
        how = [result.attack, result.status] if plan.is_audit else [result.threat, result.attack, result.status]
        yield [
            f"{result.id}-adv{copies[result.id]}",
            *map(as_given, result.perturbed.values()),
            *truth,
            *how,
            *map(as_given, result.original.values()),
        ]
