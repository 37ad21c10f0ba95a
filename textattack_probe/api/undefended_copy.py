"""How a defended folder keeps the model that it was made from."""

import inspect
import pkgutil
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from textattack_probe.defenses import folders
from textattack_probe.defenses.base import layers_of
from textattack_probe.errors import ProbeError
from textattack_probe.loading import is_estimator_file, is_served_or_prompted, name_of
from textattack_probe.models.adapters import is_adapted
from textattack_probe.models.functions import absolute_name, is_function_name
from textattack_probe.utils.names import is_remote_name
from textattack_probe.victims.base import Victim
from textattack_probe.victims.capabilities import CallsFunction
from textattack_probe.victims.local.estimators import EstimatorClassifier, as_skops
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.local.transformer import TransformerClassifier


@dataclass(frozen=True, slots=True)
class UndefendedCopy:
    """A function is kept by its name, and any other model as files: an earlier defense's, or else new ones."""

    function: str | None = None
    earlier: Path | None = None
    retrained: bool = False  # whether the earlier defense has changed the weights
    estimator: tuple[str, bytes] | None = None  # its file's ending and content

    def write(self, victim: Victim, folder: Path) -> None:
        if self.estimator:
            (folder / folders.UNDEFENDED).mkdir(exist_ok=True)
            (folder / folders.UNDEFENDED / f"model{self.estimator[0]}").write_bytes(self.estimator[1])
        elif self.earlier and not self.function:
            shutil.copytree(self.earlier / folders.UNDEFENDED, folder / folders.UNDEFENDED, dirs_exist_ok=True)
        elif not self.function:
            folders.save_network(layers_of(victim)[0], folder / folders.UNDEFENDED)


def _is_a_function(origin: str | None) -> bool:
    return bool(origin and not is_remote_name(origin) and (is_function_name(origin) or folders.is_defended(origin)))


def plan_copy(victim: Victim) -> UndefendedCopy:
    """Refuses a model that the folder could not open again."""
    core, layers = layers_of(victim)
    if is_served_or_prompted(core) and not any(_is_a_function(part.origin) for part in (core, *layers)):
        raise ProbeError(
            "A defended folder cannot store a server or a prompt. In a file, write model = load_victim(...), and "
            "give file.py:model."
        )
    for layer in layers:
        folders.kind_of(layer)
    origins = [part.origin for part in (core, *layers) if part.origin]
    for origin in origins:
        if folders.is_defended(origin):
            manifest = folders.read_manifest(Path(origin))
            return UndefendedCopy(manifest.function, Path(origin), manifest.retrained)
    for origin in origins:
        if is_function_name(origin):
            return UndefendedCopy(absolute_name(origin))
        if is_estimator_file(origin):
            return UndefendedCopy(estimator=(Path(origin).suffix.lower(), Path(origin).expanduser().read_bytes()))
    if isinstance(core, EstimatorClassifier):
        return UndefendedCopy(estimator=(".skops", as_skops(core.model)))
    if is_adapted(core.model):
        raise ProbeError("A defended folder cannot store a PEFT model. Give the model that merge_and_unload returns.")
    if type(core) in (TransformerClassifier, ExtractiveReader):
        return UndefendedCopy()
    if isinstance(core, CallsFunction) and inspect.isfunction(core.function):
        name = f"{core.function.__module__}:{core.function.__qualname__}"
        with suppress(ValueError, ImportError, AttributeError):
            if pkgutil.resolve_name(name) is core.function:
                return UndefendedCopy(name)
    raise ProbeError(
        f"A defended folder stores a function by its name, and {name_of(core)} cannot be imported by one. Define it at "
        "the top of a module, or keep it in memory with a wrapper from textattack_probe.defenses."
    )
