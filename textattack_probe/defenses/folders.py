"""A defended model's folder. docs/formats.md describes it; a change needs a new version and a migration."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_probe.defenses.base import Wrapper, layers_of
from textattack_probe.defenses.decision import Decision, has_own_threshold, without_decision
from textattack_probe.defenses.kind import DefenseKind
from textattack_probe.defenses.registry import KINDS
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.models import runtime
from textattack_probe.options import ModelOptions
from textattack_probe.runs import migrations
from textattack_probe.runs.formats import Fields, read_record, write_record
from textattack_probe.runs.identity import Identity
from textattack_probe.text.labels import real_classes
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.local.estimators import EstimatorClassifier, as_skops, estimator_file_in
from textattack_probe.victims.local.extractive import ExtractiveReader

MANIFEST, ACCOUNT = "defense.json", "auto.json"
UNDEFENDED, NETWORK, ESTIMATOR = "undefended", "network", "model.skops"

# Whoever runs this file already runs code from the folder.
_MODEL_FILE = '''"""For `textattack attack --model-from-file`."""

from pathlib import Path

from textattack_probe import load_victim

model = load_victim(Path(__file__).resolve().parent{})
'''


@dataclass(frozen=True, slots=True)
class Outputs:
    """What the model's probabilities mean, so that a wheel can be made without running its code."""

    multi_label: bool
    own_threshold: bool

    @classmethod
    def of(cls, core: Victim) -> "Outputs":
        return cls(isinstance(core, Classifier) and core.multi_label, has_own_threshold(core))


@dataclass(frozen=True, slots=True)
class Manifest:
    identity: Identity
    function: str | None  # The name of the undefended model, unless that is in the folder.
    retrained: bool
    labels: list[str] | None
    multi_label: bool | None
    no_answer: bool | None
    layers: list[Fields]
    answers: str | None = None
    outputs: Outputs | None = None


def is_defended(name: str) -> bool:
    return (Path(name).expanduser() / MANIFEST).is_file()


def kind_of(layer: Wrapper) -> DefenseKind:
    for kind in KINDS.values():
        if type(layer) is kind.wrapper:
            return kind
    raise ProbeError(f"A {type(layer).__name__} cannot be stored. Defend the model inside it, and wrap the result.")


def defenses_in_words(victim: Victim) -> list[str]:
    """Say what each of a model's defenses does, from the inside out."""
    model = without_decision(victim)
    folder = Path(model.origin).expanduser() if model.origin and is_defended(model.origin) else None
    ours = {kind.wrapper: f"{name}, which {kind.gloss}" for name, kind in KINDS.items()}
    layers = [layer for layer in layers_of(model)[1] if not isinstance(layer, Decision)]
    retrained = ["a retrained model"] if folder and (folder / NETWORK).exists() else []
    return retrained + [ours.get(type(layer), type(layer).__name__) for layer in layers]


def _files_of(folder: Path, layer: int) -> Path:
    return folder / f"encoder-{layer}"


def save_network(victim: Any, folder: Path) -> None:
    if isinstance(victim, EstimatorClassifier):
        folder.mkdir(exist_ok=True)
        (folder / ESTIMATOR).write_bytes(as_skops(victim.model))
        return
    for part in (victim.model, victim.tokenizer):
        part.save_pretrained(folder)


def save_defended(
    victim: Victim,
    folder: Path,
    identity: Identity,
    *,
    function: str | None,
    retrained: bool,
    multi_label: bool | None,
    answers: str | None,
) -> None:
    """Write all but the undefended model, which is in the folder already unless it is a `function`.

    The manifest comes last: until it is there, the folder does not load.
    """
    core, layers = layers_of(victim)
    if retrained:
        save_network(core, folder / NETWORK)
    entries = [kind_of(layer).save(layer, _files_of(folder, number)) for number, layer in enumerate(layers)]
    (folder / "model.py").write_text(_MODEL_FILE.format(", trust_code=True" if function else ""), encoding="utf-8")
    labels = victim.labels if isinstance(victim, Classifier) else None
    no_answer = core.no_answer if isinstance(core, ExtractiveReader) else None
    manifest = Manifest(
        identity,
        function,
        retrained,
        labels and real_classes(labels),
        multi_label,
        no_answer,
        entries,
        answers,
        Outputs.of(core),
    )
    write_record(folder / MANIFEST, manifest, indent=None)


def read_manifest(folder: Path) -> Manifest:
    return read_record(folder / MANIFEST, Manifest, migrations.manifest)


def undefended_name(folder: Path) -> str:
    """What `load_victim` opens the model without its defenses by."""
    return read_manifest(folder).function or str(model_in(folder / UNDEFENDED).resolve())


def model_in(part: Path) -> Path:
    """An estimator is a file in that part of the folder, and a network is the part itself."""
    return estimator_file_in(part) or part


def needs_trust(folder: Path) -> bool:
    """Whether it holds a skops file that names classes which skops does not vouch for."""
    if not (files := list(folder.glob(f"*/{ESTIMATOR}"))):
        return False
    import skops.io

    return any(skops.io.get_untrusted_types(file=file) for file in files)


def load_defended(folder: Path, load: Callable[..., Victim], options: ModelOptions) -> Victim:
    """`load` is `load_victim`, which lies in a higher layer."""
    manifest = read_manifest(folder)
    if manifest.function:
        runtime.require_trust(f"{folder} is a defense around {manifest.function}, whose module is run to open it")
    name = model_in(folder / NETWORK).resolve() if manifest.retrained else undefended_name(folder)
    wrappers = (kind.wrapper for entry in manifest.layers if (kind := KINDS.get(entry["kind"])))
    victim = load(
        name,
        task=next((wrapper.model_task for wrapper in wrappers if wrapper), None),  # A function does not tell its own.
        labels=real_classes(options.label_list) if options.label_list else manifest.labels,
        multi_label=manifest.multi_label if options.multi_label is None else options.multi_label,
        answers=options.answers or manifest.answers,
        no_answer=manifest.no_answer,
    )
    try:
        for number, entry in enumerate(manifest.layers):
            victim = KINDS[entry["kind"]].load(victim, entry, _files_of(folder, number))
    except ProbeError:
        raise
    except Exception as error:  # safetensors has an error type of its own.
        raise ProbeError(f"{folder} is damaged: {type(error).__name__}: {first_line(error)}") from error
    return victim
