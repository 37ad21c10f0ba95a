"""What `check` returns."""

from pathlib import Path

from textattack_probe.metrics.summary import Summary, summarise
from textattack_probe.report.run_files import notebook_html
from textattack_probe.report.verdict import headline
from textattack_probe.runs.records import Result
from textattack_probe.runs.store import Run


class CheckRun:
    """A finished check. It displays in Jupyter.

    Attributes:
        folder: Where its files are.
        summary: The contents of `summary.json`, by attribute or by key.
    """

    def __init__(self, run: Run, *, blur: bool = False) -> None:
        self._run, self._blur = run, blur
        self.folder: Path = run.folder
        self.summary: Summary = summarise(run)

    def __fspath__(self) -> str:
        return str(self.folder)

    @property
    def verdict(self) -> str | None:
        """`passed`, `failed` or `inconclusive`, and None if there was no gate."""
        return self.summary.verdict

    def results(self) -> list[Result]:
        """The lines of `results.jsonl`: one for each threat on each example."""
        return list(self._run.results())

    def __repr__(self) -> str:
        return f"<Check in {self.folder}: {headline(self._run.plan, self.summary)}>"

    def _repr_html_(self) -> str:
        return notebook_html(self._run, self.summary, blur=self._blur)
