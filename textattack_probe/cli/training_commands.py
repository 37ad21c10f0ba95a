"""The arguments of the commands that write a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textattack_probe.cli import arguments as shared
from textattack_probe.engine.request import data_options
from textattack_probe.utils.validation import check_positive


def defend(
    kind: Annotated[
        str,
        Argument(
            metavar="KIND",
            help="restore undoes typos and disguises, windows reads a text in pieces, rerank distrusts a reader's "
            "distractors, augment trains on attacks. explicit and abstain are BERT Probe's.",
        ),
    ],
    model: shared.Model,
    data: shared.Train,
    out: shared.Out,
    abstain: Annotated[bool, Option("--abstain", help="restore: decline when plausible readings disagree.")] = False,
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="restore: train the model on what still gets through.")
    ] = False,
    masked_lm: Annotated[
        str | None, Option(metavar="NAME|none", help="restore: the model that judges doubtful words in context.")
    ] = None,
    distractors: Annotated[
        int | None, Option(min=1, help="augment: train a reader on passages with up to so many distractors.")
    ] = None,
    context: Annotated[
        bool, Option("--context", help="explicit: use the context, and abstain when readings disagree.")
    ] = False,
    siamese: Annotated[
        bool, Option("--siamese", help="explicit: train the paper's encoder, in place of edit distance.")
    ] = False,
    encoder: Annotated[str | None, Option(help="explicit: match words with this sentence-transformers model.")] = None,
    size: Annotated[
        int, Option("-n", "--num-examples", min=1, help="Rows to train on, or for windows to calibrate on.")
    ] = 2000,
    attack: Annotated[
        list[str] | None, Option(metavar="NAME", help="abstain, augment: the recipe to train against. Repeatable.")
    ] = None,
    from_run: Annotated[
        Path | None, Option(metavar="RUN", help="abstain, augment: take the texts from a run on TRAIN.")
    ] = None,
    max_abstention: Annotated[
        float | None,
        Option(help="The share of clean texts that it may decline. By default 0.05, and 0.03 for restore."),
    ] = None,
    calibrate_on: Annotated[
        str | None,
        Option(metavar="DATA", help="restore, windows, abstain: calibrate on these rows, unseen by the model."),
    ] = None,
    detect: Annotated[str | None, Option(metavar="CLASS", help="windows: the class that the model flags.")] = None,
    threshold: shared.Threshold = None,
    extra_false_alarms: Annotated[
        float | None,
        Option(help="windows: the share of harmless texts that it may add to the alarms. By default 0.005."),
    ] = None,
    epochs: Annotated[float | None, Option(help="By default 2 for a classifier and 1 for a reader.")] = None,
    learning_rate: Annotated[float | None, Option(help="By default 3e-5, and 2e-5 for a reader.")] = None,
    seed: shared.Seed = 0,
    language: shared.Language = "en",
    multi_label: shared.MultiLabel = None,
    no_answer: shared.NoAnswer = None,
    trust_code: shared.TrustCode = False,
    device: shared.Device = None,
    workers: shared.Workers = None,
    ray_address: shared.RayAddress = None,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    label_threshold: shared.LabelThreshold = None,
    header: shared.Header = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    split: shared.Split = None,
) -> None:
    """Write a defended model that check, audit and load_victim open. The same command resumes a stopped run."""
    from textattack_probe.datasets.load import read_rows

    options = data_options(
        text_column, label_column, labels, encoding, sheet, split, header, label_threshold, multi_label
    )
    rows = read_rows(data, **options)  # Before the slow imports.
    from textattack_probe.api import defend as api

    api.defend(
        kind,
        model,
        rows,
        out=out,
        multi_label=multi_label,
        no_answer=no_answer,
        trust_code=trust_code,
        device=device,
        label_threshold=label_threshold,
        header=header,
        abstain=abstain,
        fine_tune=fine_tune,
        masked_lm=masked_lm,
        distractors=distractors,
        context=context,
        siamese=siamese,
        encoder=encoder,
        n=size,
        attack=attack,
        from_run=from_run,
        max_abstention=max_abstention,
        calibrate_on=calibrate_on,
        detect=detect,
        threshold=threshold or None,
        extra_false_alarms=extra_false_alarms,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        language=language,
        workers=workers,
        ray_address=ray_address,
        text_column=text_column,
        label_column=label_column,
        labels=labels,
        encoding=encoding,
        sheet=sheet,
        split=split,
    )


def train(
    model: Annotated[str, Argument(metavar="MODEL", help="A pretrained model: a hub name or a folder.")],
    data: shared.Train,
    out: shared.Out,
    epochs: Annotated[float, Option(help="Passes over the training rows.")] = 3,
    learning_rate: Annotated[float, Option(help="At its peak.")] = 3e-5,
    hold_out: Annotated[float, Option(min=0, max=0.5, help="The share of rows, up to 1,000, to measure it on.")] = 0.1,
    seed: shared.Seed = 0,
    multi_label: shared.MultiLabel = None,
    trust_code: shared.TrustCode = False,
    device: shared.Device = None,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    label_threshold: shared.LabelThreshold = None,
    header: shared.Header = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    split: shared.Split = None,
) -> None:
    """Fine-tune a classifier on labelled texts. The same command resumes a stopped run."""
    check_positive("--epochs", epochs)
    check_positive("--learning-rate", learning_rate)
    from textattack_probe.datasets.load import read_rows

    options = data_options(
        text_column, label_column, labels, encoding, sheet, split, header, label_threshold, multi_label
    )
    rows = read_rows(data, **options)  # Before the slow imports.
    from textattack_probe.api import train as api
    from textattack_probe.defenses.training.trainer import Schedule
    from textattack_probe.models import runtime
    from textattack_probe.report.terminal import say, warn
    from textattack_probe.report.wording import with_interval

    with runtime.using(trust_code, device):
        trained = api.train(model, rows, Schedule(out, epochs, learning_rate, seed), hold_out, multi_label)
    if held := trained.held_out:
        after = " The stored model was then trained on all the rows." if held.retrained_on_all else ""
        say(f"Held-out accuracy: {with_interval(held.accuracy)} on {held.accuracy.count} rows.{after}")
        if held.learned_nothing:
            warn(
                "The model may have learned nothing: that is not clearly better than always giving the commonest label "
                f"({held.majority:.0%}). Try more rows, more --epochs or another --learning-rate."
            )
    if trained.already_there:
        say(f"{out} already holds this model.")
    else:
        say(f"Wrote {out}. Check it on other data than it was trained on: textattack-probe check {out} DATA")
