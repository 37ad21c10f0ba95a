"""`export --format wheel`: a defended folder's layers as a small package, with a copy of runtime/."""

import json
import keyword
import re
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from textattack_probe import __version__, runtime
from textattack_probe.defenses import folders
from textattack_probe.defenses.base import layers_of
from textattack_probe.errors import ProbeError
from textattack_probe.loading import load_victim
from textattack_probe.options import ExportOptions
from textattack_probe.report.terminal import say, warn
from textattack_probe.runs.formats import Fields
from textattack_probe.utils.digests import digest
from textattack_probe.utils.files import replacing
from textattack_probe.utils.wheels import libraries_of, wheel_of
from textattack_probe.victims.base import Victim

_RUNTIME = Path(runtime.__file__).parent
_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_FLOORS = {"numpy": "numpy>=1.24", "regex": "regex", "rapidfuzz": "rapidfuzz>=3"}
# Their tables decide the scores, so a wheel gets the versions that were checked.
_PINNED = ("wordfreq", "anyascii", "confusable_homoglyphs")
# A retrained model is known by its scores for these, since a wheel holds no training row.
_TELLING_TEXTS = ("ok", "You have won, so reply now!", "See y0u at ho me", "This is awful.", "wonderful", "What is 4%?")
# Nothing of the user's goes into the code.
_INIT = '''"""A defense for a text model, made by textattack-probe.

`protect(predict)` returns the defended `predict`. Both take a list of texts and give rows of probabilities, with a
column for each of `LABELS`. `THRESHOLDS` has the class that the defense detects, with the probability from which it is
flagged, or None if it is flagged when it is the likeliest. `flagged(rows)` applies that rule. A defense
that can abstain adds a last column, which is the highest where it does.
"""

import json
from importlib.resources import files

from .runtime.guard import Guard
{language_model}
_guard = Guard(json.loads(files(__name__).joinpath("defense.json").read_bytes()), _LanguageModel)
protect, flagged, LABELS, THRESHOLDS = _guard.protect, _guard.flagged, _guard.labels, _guard.thresholds

__all__ = ["LABELS", "THRESHOLDS", "flagged", "protect"]
'''
_READER_INIT = '''"""A defense for a question-answering model, made by textattack-probe."""

from .runtime.rerank import protect, screen

__all__ = ["protect", "screen"]
'''
_NO_LANGUAGE_MODEL = "\n_LanguageModel = None"
_LANGUAGE_MODEL = "from textattack_probe.models.masked_lm import MaskedLanguageModel as _LanguageModel\n"


def export_wheel(options: ExportOptions) -> Path:
    """Write the wheel, say how to use it, and return its path."""
    folder, name = Path(options.run).expanduser(), _checked_name(options.name)
    if not folders.is_defended(options.run):
        raise ProbeError(f"A wheel is made from a folder that defend wrote, and {folder} has no {folders.MANIFEST}.")
    if (out := Path(options.out or "dist").expanduser()).is_file() or out.suffix == ".whl":
        raise ProbeError(f"For a wheel, --out is the folder to put it in, and {out} is the name of a file.")
    manifest = folders.read_manifest(folder)
    shipped = _shipped(folder, manifest, options)
    is_heavy = any(entry.get("masked_lm") for entry in manifest.layers)
    code = _INIT.format(language_model=_LANGUAGE_MODEL if is_heavy else _NO_LANGUAGE_MODEL)
    code = _READER_INIT if _is_for_a_reader(shipped) else code
    files = {"__init__.py": code.encode(), folders.MANIFEST: json.dumps(shipped).encode(), **_runtime_files()}
    libraries = libraries_of(_RUNTIME, ["guard", *(entry["kind"] for entry in manifest.layers)])
    requirements = [_FLOORS.get(one) or f"{one}=={metadata.version(one)}" for one in sorted(libraries)]
    if is_heavy:
        requirements.append(f"textattack-probe=={__version__}")
    fields = ["Summary: A defense for a text model", "Requires-Python: >=3.11"]
    fields += [f"Requires-Dist: {one}" for one in requirements]
    # pip skips a wheel whose version is installed, and would leave an older defense in its place.
    version = f"{__version__}+d{digest([*fields, *(content.hex() for content in files.values())])[:10]}"
    file_name, content = wheel_of(name, version, files, fields)
    if (path := out / file_name).is_file() and not options.force and path.read_bytes() != content:
        raise ProbeError(f"{path} is another file than this wheel. Give another --out, or --force to replace it.")
    with replacing(path) as file:
        file.buffer.write(content)
    _explain(path, name, shipped, folder)
    return path


def _is_for_a_reader(shipped: Fields) -> bool:
    return any(entry["kind"] == "rerank" for entry in shipped["layers"])


def _checked_name(name: str | None) -> str:
    if name is None or not _NAME.fullmatch(name):
        raise ProbeError(
            "A wheel needs a --name to be imported by, of small letters, digits and single underscores, such as "
            "spam_guard." + (f" {name!r} is not one." if name else "")
        )
    if keyword.iskeyword(name) or name in {*sys.stdlib_module_names, *_FLOORS, *_PINNED, "textattack_probe"}:
        raise ProbeError(f"Python or a library of the wheel's already uses the name {name}. Give another --name.")
    return name


def _shipped(folder: Path, manifest: folders.Manifest, options: ExportOptions) -> Fields:
    """Return the wheel's defense.json, or refuse a folder whose scores a wheel could not give."""
    if not manifest.layers and manifest.retrained:
        raise ProbeError(
            f"This defense needs no wheel: it is only the retrained model {_retrained(folder)}. Deploy that."
        )
    if not manifest.layers:
        raise ProbeError(f"{folder} holds the model as it was, so there is nothing for a wheel.")
    for entry in manifest.layers:
        _check_layer(entry, options)
    core = cache(lambda: layers_of(load_victim(folder, trust_code=options.trust_code))[0])
    outputs = manifest.outputs or folders.Outputs.of(core())
    thresholds = _thresholds(manifest, outputs.multi_label)
    if outputs.own_threshold and not any(thresholds.values()):
        raise ProbeError(
            "The model holds a threshold of its own, which a wheel cannot see in its probabilities. Defend it again "
            "with --detect, and that threshold as --threshold."
        )
    abstains = any(entry.get("abstain_within") is not None for entry in manifest.layers)
    return {
        "abstains": abstains,
        "labels": manifest.labels,
        "multi_label": outputs.multi_label,
        "thresholds": {} if abstains else thresholds,  # What becomes of a declined text is for the user to say.
        "retrained": _telling_scores(core()) if manifest.retrained and manifest.no_answer is None else None,
        "layers": manifest.layers,
    }


def _check_layer(entry: Fields, options: ExportOptions) -> None:
    kind = entry["kind"]
    if not (_NAME.fullmatch(kind) and find_spec(f"{runtime.__name__}.{kind}")):
        raise ProbeError(f"A wheel cannot hold the defense {kind}. Open its folder with load_victim in your service.")
    if masked_lm := entry.get("masked_lm"):
        if Path(masked_lm).is_absolute():
            raise ProbeError(
                f"{kind} uses the language model in {masked_lm}, and a wheel can only name one of the hub. Defend the "
                "model again with a hub name as --masked-lm, or with --masked-lm none."
            )
        if not options.with_language_model:
            raise ProbeError(
                f"{kind} uses the language model {masked_lm}, which needs PyTorch. For a small wheel, defend the model "
                "again with --masked-lm none, and check that. Or give --with-language-model."
            )
    if 1 in entry.get("pairs", {}).values() or any(map(str.isdigit, "".join(entry.get("counts", ())))):
        raise ProbeError(
            f"An earlier release made this {kind}, and stored words of single training rows, which may be private. "
            "Defend the model again with a new --out, and check that."
        )


def _thresholds(manifest: folders.Manifest, multi_label: bool) -> dict[str, float | None]:
    """Return each detected class with the threshold of the outermost layer, or None if it must be the likeliest."""
    thresholds: dict[str, float | None] = {}
    for entry in (one for one in manifest.layers if one.get("detect") is not None):
        label = (manifest.labels or [])[entry["detect"]]
        if entry["has_threshold"] and entry.get("threshold") is None:
            warn(f"This folder is too old to hold its threshold for {label}. Apply the one that you gave to defend.")
            return {}
        thresholds[label] = entry.get("threshold") or (0.5 if multi_label else None)
    return thresholds


def _retrained(folder: Path) -> Path:
    return folders.model_in(folder / folders.NETWORK)


def _telling_scores(retrained: Victim) -> dict[str, list[float]]:
    return dict(zip(_TELLING_TEXTS, retrained(_TELLING_TEXTS).tolist(), strict=True))


def _runtime_files() -> dict[str, bytes]:
    paths = (path.relative_to(_RUNTIME) for path in sorted(_RUNTIME.rglob("*")) if path.is_file())
    kept = (path for path in paths if not any(part == "__pycache__" or part[0] == "." for part in path.parts))
    licence = metadata.distribution("textattack-probe").read_text("licenses/LICENSE") or ""
    return {f"runtime/{path.as_posix()}": (_RUNTIME / path).read_bytes() for path in kept} | {
        "runtime/LICENSE": licence.encode(),
        "py.typed": b"",
    }


def _explain(path: Path, name: str, shipped: Fields, folder: Path) -> None:
    say(f"Wrote {path}, with the defenses {', '.join(entry['kind'] for entry in shipped['layers'])}.")
    if _is_for_a_reader(shipped):
        say(f"Install it with pip. Then {name}.protect(answer) defends your function answer(question, context).")
    else:
        say(f"Install it with pip. Then {name}.protect(model.predict_proba) gives the defended probabilities.")
    if shipped["labels"]:
        say(f"The columns are, in this order: {', '.join(shipped['labels'])}.")
    if shipped["abstains"]:
        say("The defense adds a last column, which is the highest where it abstains.")
    for label, threshold in shipped["thresholds"].items():
        rule = "is the likeliest class" if threshold is None else f"has a probability of {threshold} or more"
        say(f"{name}.flagged(rows) flags a text if {label} {rule}, as the defense was calibrated for.")
    if _retrained(folder).exists():
        others = ": protect takes no other" if shipped["retrained"] else ""
        warn(f"The wheel holds no model. Deploy the retrained one, {_retrained(folder)}{others}.")
