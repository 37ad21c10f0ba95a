"""`check` and `audit`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from textattack_probe.cli import arguments as shared
from textattack_probe.cli.config import Config
from textattack_probe.cli.exits import BY_VERDICT
from textattack_probe.cli.finished import is_finished, mark_finished, sources
from textattack_probe.engine import request as defaults
from textattack_probe.model_options import is_url


def check(
    model: shared.Model = defaults.REFERENCE_CLASSIFIER,
    data: shared.Data = None,
    out: shared.RunFolder = None,
    threat: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="noise, typos:K, words:K, disguise:K, padding:K, distractor or word-salad. Repeatable. "
            "By default the standard ones.",
        ),
    ] = None,
    num_examples: Annotated[
        int | None, Option("-n", "--num-examples", min=1, help="Rows to sample at random. By default 200.")
    ] = None,
    detect: Annotated[
        str | None, Option(metavar="CLASS", help="Score the recall of this class, beside the false alarms.")
    ] = None,
    stratify: Annotated[bool, Option("--stratify", help="Sample every class, each in its share.")] = False,
    unlabelled: Annotated[
        bool, Option("--unlabelled", help="Ignore any labels, and score how often the prediction stays the same.")
    ] = False,
    baseline: Annotated[
        Path | None, Option(metavar="RUN", help="Test an earlier check's rows, and fail on a drop beyond noise.")
    ] = None,
    fail_under: Annotated[
        list[str] | None,
        Option(
            metavar="X|THREAT=X",
            help="The lowest score that passes, as 0.4 or 40. X alone is for the headline threat. Repeatable.",
        ),
    ] = None,
    stop_early: Annotated[
        bool, Option("--stop-early", help="End the check once a sequential test has decided --fail-under.")
    ] = False,
    effort: Annotated[
        str | None,
        Option(
            metavar="quick|standard|thorough", help="How hard to search for typos. thorough tries every single one."
        ),
    ] = None,
    config: Config = None,
    blur: shared.Blur = False,
    seed: Annotated[int | None, Option(min=0, max=2**32 - 1, help="Decides every random choice. By default 0.")] = None,
    language: Annotated[str | None, Option(help="A code such as fr. By default it is told from the texts.")] = None,
    keep: shared.Keep = None,
    padding: Annotated[
        str | None,
        Option(metavar="FILE|data", help="The sentences for padding:K. `data` takes a detector's other rows."),
    ] = None,
    max_queries: Annotated[
        int | None, Option(min=2, help="For each threat on an example. What it cuts is undecided.")
    ] = None,
    max_seconds: Annotated[float, Option(help="Likewise.")] = defaults.CHECK_SECONDS,
    threshold: shared.Threshold = None,
    multi_label: shared.MultiLabel = None,
    no_answer: shared.NoAnswer = None,
    trust_code: shared.TrustCode = False,
    device: shared.Device = None,
    workers: shared.Workers = None,
    ray_address: shared.RayAddress = None,
    concurrency: shared.Concurrency = None,
    max_requests: shared.MaxRequests = None,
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
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    label_threshold: shared.LabelThreshold = None,
    header: shared.Header = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    split: shared.Split = None,
) -> None:
    """Score a model under standard threats, and say what to do. The same command resumes a stopped run."""
    arguments = dict(locals())
    model_options, folder = shared.model_options(arguments), (out or _default_folder("check", model, data)).expanduser()
    if is_finished(folder, digest := sources(arguments)):
        typer.echo("This check is finished, and its model and data have not changed.", err=True)
        return _conclude(folder)
    options = defaults.data_options(
        text_column, label_column, labels, encoding, sheet, split, header, label_threshold, multi_label
    )
    rows = _read_at_once(data, options | {"unlabelled": unlabelled or None})
    from textattack_probe.api import check as api

    finished = api.check(
        model,
        rows,
        detect=detect,
        threshold=threshold,
        multi_label=multi_label,
        no_answer=no_answer,
        trust_code=trust_code,
        device=device,
        label_threshold=label_threshold,
        header=header,
        threats=threat,
        n=num_examples,
        out=folder,
        baseline=baseline,
        fail_under=fail_under,
        stop_early=stop_early,
        effort=effort,
        stratify=stratify,
        unlabelled=unlabelled,
        blur=blur,
        seed=seed,
        language=language,
        keep=keep,
        padding=padding,
        max_queries=max_queries,
        max_seconds=max_seconds,
        workers=workers,
        ray_address=ray_address,
        text_column=text_column,
        label_column=label_column,
        labels=labels,
        encoding=encoding,
        sheet=sheet,
        split=split,
        concurrency=concurrency,
        max_requests=max_requests,
        **model_options,
    )
    if digest and digest == sources(arguments) and not finished.summary.errors:
        mark_finished(folder, digest)
    return _conclude(folder)


def _conclude(folder: Path) -> None:
    from textattack_probe.cli.printing import print_gate, print_summary
    from textattack_probe.metrics.check_summary import summarise_check
    from textattack_probe.report.terminal import say
    from textattack_probe.runs.store import Run

    summary = summarise_check(run := Run(folder))
    print_summary(run, summary)
    say(f"Report: {folder / 'report.html'}")
    print_gate(summary.gate)
    if status := BY_VERDICT[summary.verdict]:
        raise typer.Exit(status)


def audit(
    model: shared.Model = defaults.REFERENCE_CLASSIFIER,
    data: shared.Data = None,
    out: shared.RunFolder = None,
    size: Annotated[
        int, Option("-n", "--num-examples", min=1, help="Rows to sample at random.")
    ] = defaults.SAMPLE_SIZE,
    attack: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A recipe, with any ^options, in place of the preset. Repeatable."),
    ] = None,
    seed: shared.Seed = 0,
    language: shared.Language = "en",
    keep: shared.Keep = None,
    max_queries: Annotated[int, Option(min=2, help="For each attack on an example.")] = defaults.AUDIT_QUERIES,
    max_seconds: Annotated[float, Option(help="For each attack on an example.")] = defaults.AUDIT_SECONDS,
    fail_under: Annotated[
        float | None, Option(metavar="X", help="Exit with 1 if the worst-case score is below X, as 0.4 or as 40.")
    ] = None,
    blur: shared.Blur = False,
    threshold: shared.Threshold = None,
    multi_label: shared.MultiLabel = None,
    no_answer: shared.NoAnswer = None,
    trust_code: shared.TrustCode = False,
    device: shared.Device = None,
    workers: shared.Workers = None,
    ray_address: shared.RayAddress = None,
    concurrency: shared.Concurrency = None,
    max_requests: shared.MaxRequests = None,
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
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    label_threshold: shared.LabelThreshold = None,
    header: shared.Header = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    split: shared.Split = None,
) -> None:
    """Run named attacks, with no threat to limit them. The same command resumes a stopped run."""
    model_options = shared.model_options(locals())
    options = defaults.data_options(
        text_column, label_column, labels, encoding, sheet, split, header, label_threshold, multi_label
    )
    request = defaults.Request(model, data, options, size, seed, language, max_queries, max_seconds)
    request = replace(request, data=_read_at_once(data, options), threshold=threshold, no_answer=no_answer)
    request = replace(request, model_options=model_options, keep=keep or ())
    cluster = defaults.Cluster(workers, ray_address, concurrency, max_requests)
    from textattack_probe.metrics import gate

    thresholds, folder = gate.parse_thresholds(fail_under), out or _default_folder(model, data)
    from textattack_probe.api import audit as api
    from textattack_probe.api.running import check_not_all_errors
    from textattack_probe.cli.printing import print_gate, print_summary
    from textattack_probe.models import runtime
    from textattack_probe.report.terminal import say

    with runtime.using(trust_code, device):
        run, summary = api.audit(request, attack or (), folder, cluster, blur=blur)
    print_summary(run, summary)
    say(f"Report: {folder / 'report.html'}")
    print_gate(conditions := list(gate.threshold_conditions(run, thresholds)))
    if not conditions:
        check_not_all_errors(run)
    if status := BY_VERDICT[gate.verdict_of(conditions)]:
        raise typer.Exit(status)


def _read_at_once(data: str | None, options: dict[str, Any]) -> Any:
    """Before the imports that take ten seconds, so that a bad file is refused without the wait."""
    from textattack_probe.datasets.load import read_rows

    return None if data is None else read_rows(data, **options)


def _default_folder(*names: str | None) -> Path:
    slugs = (re.sub(r"[^\w-]+", "-", _last_part(name or "sample")).strip("-")[:80] for name in names)
    return Path("probe-runs", "-".join(slugs))


def _last_part(name: str) -> str:
    """Many servers' URLs end alike, and what stands around the host and the path may be a secret."""
    return name.partition("//")[2].partition("?")[0].rpartition("@")[2] if is_url(name) else Path(name).name
