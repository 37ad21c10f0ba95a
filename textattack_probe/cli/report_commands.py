"""The commands that read stored runs."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textattack_probe.cli import arguments as shared
from textattack_probe.engine.request import split_labels


class Format(StrEnum):
    SQUAD = "squad"
    CSV = "csv"
    JSONL = "jsonl"
    REVIEW = "review"


def report(
    runs: shared.Runs,
    out: Annotated[Path | None, Option(help="The page. By default RUN/report.html, or comparison.html.")] = None,
    review: Annotated[
        Path | None, Option(help="People's verdicts on a check's successes. By default RUN/review.csv, if it is there.")
    ] = None,
    blur: shared.Blur = False,
) -> None:
    """Write a run's report again, or compare runs. Several get their paired differences from the first."""
    from textattack_probe.api import stored_runs
    from textattack_probe.cli.printing import print_comparison, print_gate, print_summary
    from textattack_probe.metrics.gate import stored_gate
    from textattack_probe.report.terminal import say

    opened = stored_runs.with_reviews(stored_runs.open_runs(runs), review)
    page = stored_runs.page_path(opened, out)
    if len(opened) == 1:
        print_summary(opened[0], stored_runs.report(opened[0], page, blur=blur))
        print_gate(stored_gate(opened[0]))
    else:
        print_comparison(opened, *stored_runs.compare_runs(opened, page))
    say(f"Report: {page}")


def transfer(
    runs: shared.Runs,
    model: Annotated[list[str], Option(help=f"{shared.MODEL} Repeatable.")],
    labels: shared.Labels = None,
    threshold: shared.Threshold = None,
    multi_label: shared.MultiLabel = None,
    no_answer: shared.NoAnswer = None,
    trust_code: shared.TrustCode = False,
    device: shared.Device = None,
    prompt: shared.Prompt = None,
    system_prompt: shared.SystemPrompt = None,
    max_new_tokens: shared.MaxNewTokens = None,
    score: shared.Score = None,
    base_url: shared.BaseUrl = None,
    body: shared.Body = None,
    answer_path: shared.AnswerPath = None,
    api_key_env: shared.ApiKeyEnv = None,
    api_key_header: shared.ApiKeyHeader = None,
    batch_size: shared.BatchSize = None,
    timeout: shared.Timeout = None,
    rate: shared.Rate = None,
) -> None:
    """Replay the runs' adversarial texts on other models. It prints the matrix of scores."""
    options = shared.model_options(locals())
    from textattack_probe.api import stored_runs
    from textattack_probe.cli.printing import print_transfer

    opened = stored_runs.open_runs(runs)
    options |= {"labels": split_labels(labels), "multi_label": multi_label, "no_answer": no_answer}
    scores = stored_runs.transfer(opened, model, threshold, options | {"trust_code": trust_code, "device": device})
    print_transfer(opened, model, scores)


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A folder that check or audit wrote.")],
    kind: Annotated[Format, Option("--format")],
    out: Annotated[Path | None, Option(help="The file. By default RUN/adversarial.*, or RUN/review.csv.")] = None,
    successes_only: Annotated[bool, Option("--successes-only", help="Leave out the attempts that failed.")] = False,
) -> None:
    """Write a run's adversarial texts as a data file, or a check's successes for people to review."""
    from textattack_probe.runs.store import Run

    opened = Run(run)
    from textattack_probe.report import exports
    from textattack_probe.report.terminal import say

    path = out or run / exports.NAMES[kind]
    say(f"Wrote {exports.export(opened, kind, path, successes_only=successes_only)} adversarial texts to {path}")
    if kind is Format.REVIEW:
        say("Put accept or reject in the column verdict. `report` then counts the rejected as undecided.")
