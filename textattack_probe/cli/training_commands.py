"""The arguments of the commands that write a model."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textattack_probe.cli import arguments as shared
from textattack_probe.errors import ProbeError


class Kind(StrEnum):
    EXPLICIT = "explicit"
    ABSTAIN = "abstain"
    AUGMENT = "augment"


def defend(
    kind: Annotated[
        Kind, Argument(metavar="KIND", help="Correct typos, learn to abstain, or train on adversarial texts.")
    ],
    model: shared.Model,
    data: shared.Train,
    out: shared.Out,
    context: Annotated[
        bool, Option("--context", help="explicit: use the context, and abstain when readings disagree.")
    ] = False,
    siamese: Annotated[
        bool, Option("--siamese", help="explicit: train the paper's encoder, in place of edit distance.")
    ] = False,
    encoder: Annotated[str | None, Option(help="explicit: match words with this sentence-transformers model.")] = None,
    size: Annotated[int, Option("-n", "--num-examples", min=1, help="abstain, augment: rows to attack.")] = 2000,
    attack: Annotated[
        list[str] | None, Option(metavar="NAME", help="abstain, augment: the recipe to train against. Repeatable.")
    ] = None,
    from_run: Annotated[
        Path | None, Option(metavar="RUN", help="abstain, augment: take the texts from an audit of TRAIN.")
    ] = None,
    max_abstention: Annotated[float, Option(help="abstain: the share of clean texts that it may decline.")] = 0.05,
    calibrate_on: Annotated[
        str | None, Option(metavar="DATA", help="abstain: set the threshold on these rows, unseen by the model.")
    ] = None,
    epochs: Annotated[float | None, Option(help="By default 2 for a classifier and 1 for a reader.")] = None,
    learning_rate: Annotated[float | None, Option(help="By default 3e-5, and 2e-5 for a reader.")] = None,
    seed: shared.Seed = 0,
    language: shared.Language = "en",
    workers: shared.Workers = None,
    ray_address: shared.RayAddress = None,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    split: shared.Split = None,
) -> None:
    """Write a defended model that audit and load_victim open. The same command resumes a stopped run."""
    shared.check_positive(epochs=epochs, learning_rate=learning_rate)
    if not 0 <= max_abstention < 1:
        raise ProbeError(f"--max-abstention must be a share below 1 (0.05 is 5%), not {max_abstention}.")
    correcting = {"--context": context, "--siamese": siamese, "--encoder": encoder}
    attacking = {"--attack": attack, "--from-run": from_run}
    for name, given in (attacking if kind is Kind.EXPLICIT else correcting).items():
        if given:
            raise ProbeError(f"{name} is not an option of {kind}. To stack defenses, defend a defended folder.")
    if calibrate_on and kind is not Kind.ABSTAIN:
        raise ProbeError(f"--calibrate-on is not an option of {kind}.")
    if (siamese and encoder) or (attack and from_run):
        raise ProbeError(f"Give {'--siamese or --encoder' if siamese else '--attack or --from-run'}, not both.")
    from textattack_probe.audit.store import locked

    with locked(out):
        from textattack_probe.audit.cluster import Cluster
        from textattack_probe.audit.planning import Request
        from textattack_probe.cli.defending import Options, run_defend

        reading = shared.reading(text_column, label_column, labels, encoding, sheet, split)
        budgets = shared.MAX_QUERIES, shared.MAX_SECONDS
        request = Request(model, data, size, attack or (), seed, language, *budgets, reading)
        options = Options(
            kind.value, context, siamese, encoder, from_run, max_abstention, calibrate_on, epochs, learning_rate
        )
        run_defend(request, options, out, Cluster(workers, ray_address))


def train(
    model: Annotated[str, Argument(metavar="MODEL", help="A pretrained model: a hub name or a folder.")],
    data: shared.Train,
    out: shared.Out,
    epochs: Annotated[float, Option(help="Passes over the training rows.")] = 3,
    learning_rate: Annotated[float, Option(help="At its peak.")] = 3e-5,
    seed: shared.Seed = 0,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    split: shared.Split = None,
) -> None:
    """Fine-tune a classifier on labelled texts. The same command resumes a stopped run."""
    shared.check_positive(epochs=epochs, learning_rate=learning_rate)
    from textattack_probe.audit.store import locked

    with locked(out):
        from textattack_probe.cli.training import run_train

        reading = shared.reading(text_column, label_column, labels, encoding, sheet, split)
        run_train(model, data, reading, out, epochs, learning_rate, seed)
