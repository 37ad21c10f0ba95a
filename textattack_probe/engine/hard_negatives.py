"""`--hard-negatives`: harmless texts that look like the class which a detector flags."""

from contextlib import suppress
from dataclasses import replace

from textattack_probe.datasets.load import read_data
from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.engine.inputs import Inputs
from textattack_probe.engine.sampling import draw_sample, without_copies
from textattack_probe.errors import ProbeError
from textattack_probe.options import CheckOptions
from textattack_probe.tasks.classification.matching import in_model_terms
from textattack_probe.tasks.names import DETECTION, FLAGGED, OTHER
from textattack_probe.victims.adapt import as_classifier

_MOST_ROWS = 1000


def hard_negatives(options: CheckOptions, inputs: Inputs) -> list[Example]:
    """Return the texts, each as a row of another class than the detected one."""
    if options.hard_negatives is None:
        return []
    if inputs.dataset.task != DETECTION:
        raise ProbeError(
            "--hard-negatives counts a detector's false alarms. Name the class that it flags with --detect."
        )
    try:
        rows = _read(options)
    except ProbeError as error:
        raise ProbeError(f"--hard-negatives: {error}") from error
    if (count := len(rows.input_columns)) != len(inputs.dataset.input_columns):
        raise ProbeError(
            f"--hard-negatives: a row of {rows.title} has {count} texts, and one of {inputs.dataset.title} has "
            f"{len(inputs.dataset.input_columns)}."
        )
    if flagged := _labelled_as_detected(rows, inputs):
        raise ProbeError(
            f"--hard-negatives takes only harmless texts, and example {flagged.id} of {rows.title} is labelled "
            f"{options.detect}. Remove such rows, or give the texts without labels."
        )
    harmless = (replace(example, truth=OTHER) for example in rows.examples)
    return draw_sample(without_copies(harmless), _MOST_ROWS, options.seed or 0)


def _read(options: CheckOptions) -> Rows:
    """The data's `--text-column` and `--encoding` are tried too, since the two files often come from one source."""
    columns = [options.text_column, None] if options.text_column else [None]
    encodings = [None, options.encoding] if options.encoding else [None]
    *earlier, last = (
        CheckOptions(options.model, text_column=column, encoding=encoding)
        for encoding in encodings
        for column in columns
    )
    for one in earlier:
        with suppress(ProbeError):
            return read_data(options.hard_negatives, one)
    return read_data(options.hard_negatives, last)


def _labelled_as_detected(rows: Rows, inputs: Inputs) -> Example | None:
    """Labels that are none of the model's, such as the kinds of hard negative, say nothing against a row."""
    with suppress(ProbeError):
        examples = in_model_terms(rows, as_classifier(inputs.victim)).examples if rows.labelled else ()
        return next((example for example in examples if example.truth == FLAGGED), None)
    return None
