"""Turns what an earlier release stored into today's records. Nothing else knows of formats 1 to 4."""

from collections.abc import Iterable
from dataclasses import asdict

from textattack_probe.models.functions import is_function_name
from textattack_probe.runs.formats import Fields
from textattack_probe.runs.identity import NOT_RECORDED, Identity
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Result
from textattack_probe.runtime.language.scripts import separates_words
from textattack_probe.runtime.markup import keeps_markup
from textattack_probe.text.labels import abstain_class, match_label
from textattack_probe.utils.declarations import flag_of

_FIRST_RELEASE = "0.1.0"
_UNNAMED_RELEASE = "a release before 0.4.0"
_QUICK = "--effort quick searches a quarter as long for typos, so their scores may be higher than standard ones."
_UNGUARDED = "{} ran without the meaning guard, so some of its successes may have changed the true label."
_LATER_VIEWS = {"windows": ("part",), "normalize": ("tampered", "mixed-filler")}
_OUT_OF_REACH = 10_000.0  # A penalty above any log-odds.


def plan(old: Fields) -> Fields:
    """Migrate a `run.json`. An audit had `attacks`, and a check `threats`."""
    if old["format_version"] == 4:
        return old
    is_check = bool(old.get("threats"))
    languages = [settings["language"] for settings in old["attacks"].values() if "language" in settings]
    old = old | {"language": languages[0]} if languages else old
    if is_check:
        threats = {name: _threat(name, threat, old) for name, threat in old["threats"].items()}
    else:
        threats = {spec: _recipe(spec, settings, old) for spec, settings in old["attacks"].items()}
    return {
        "version": old["version"],
        "command": "check" if is_check else "audit",
        "task": old["task"],
        "language": old.get("language", "en") if old.get("language_supported", True) else None,
        "model": {
            "name": old["model"],
            "digest": old["model_digest"],
            "tokenizer_digest": NOT_RECORDED,
            "is_code": is_function_name(old["model"]) or old.get("in_memory", False),
            **{
                name: old.get(name, False)
                for name in ("in_memory", "defended", "randomised", "labels_only", "white_box")
            },
        },
        "decision": {
            "classes": old.get("model_labels") or old["labels"],
            "thresholds": old.get("thresholds", {}),
            **{name: old.get(name) for name in ("labels", "detect", "multi_label", "no_answer")},
        },
        "data": {
            "name": old["data"],
            "digest": old["data_digest"],
            "in_memory": old.get("data_in_memory", False),
            "rows": old["rows"],
            "columns": old["columns"],
            "labelled": old.get("labelled", True),
        },
        "sample": {
            "seed": old["seed"],
            "examples": old["examples"],
            "other_examples": old.get("other_examples", 0),
            "digest": old.get("sample_digest") or NOT_RECORDED,
            "with_copies": True,
        },
        "limits": {name: old[name] for name in ("max_queries", "max_seconds")},
        "threats": threats,
        "options": _options(old),
        "notices": old.get("notices", []),
    }


def _threat(name: str, threat: Fields, old: Fields) -> Fields:
    family = name.partition(":")[0]
    own = {"typos": {"effort": threat.get("effort", "standard")}, "padding": {"padding": old.get("padding", [])}}
    return {
        **threat,
        "settings": {"language": old.get("language", "en"), "keep": old.get("keep", []), **own.get(family, {})},
        "remedies": (threat["remedy"] or threat["training_remedy"])[:1],
        "blind_attacks": ["black-box", "force"],
        "caveats": [_QUICK] if threat.get("effort") == "quick" else [],
    }


def _recipe(spec: str, settings: Fields, old: Fields) -> Fields:
    is_safe = settings.get("preserve_meaning") or spec.startswith(("probe-disguise", "probe-padding"))
    return {
        "version": None,
        "description": f"The attack {spec}",
        "settings": settings,
        "is_recipe": True,
        "files": {name: digest for name, digest in old.get("option_files", {}).items() if name in settings.values()},
        "caveats": [] if is_safe or not old["labels"] else [_UNGUARDED.format(spec)],
    }


def _options(old: Fields) -> Fields:
    options = {**old.get("data_options", {}), **old.get("model_options", {})}
    options["text_column"] = options.pop("text_columns", None)
    options |= {name: old.get(name) or None for name in ("detect", "keep", "trust_code")}
    options["threshold"] = old.get("thresholds") or None
    options["padding"] = old.get("padding_source")
    options["effort"] = next((one["effort"] for one in old.get("threats", {}).values() if "effort" in one), None)
    options["no_answer"] = old.get("no_answer") if old.get("no_answer_given") else None
    options["language"] = None if old.get("language_recognised") else old.get("language")
    return {name: value for name, value in options.items() if value is not None}


def result(old: Fields, run: Plan) -> Fields:
    """Migrate a line of an audit's results, which had no threat and did not say why it was undecided."""
    if old.get("threat"):
        return old
    new = old | {"threat": old["attack"]}
    target = run.threats[old["attack"]].settings.get("target_class")
    if run.version == _FIRST_RELEASE and target is not None and old["status"] == "succeeded":
        # That release stored any wrong class as a success of a targeted attack.
        wanted = target if isinstance(target, int) else match_label(target, run.labels or [])
        new["status"] = "succeeded" if old["output"] == wanted else "failed"
    # It also stored a certificate where some candidates were answered wrongly, or declined.
    unproven = run.version == _FIRST_RELEASE and (target is not None or abstain_class(run.labels) is not None)
    if old.get("certified") and (unproven or run.model.randomised):
        new["certified"] = False
    new["gap"] = old.get("gap") or old.get("limit") or ("error" if old.get("error") else None)
    if not (new["gap"] or old["status"] == "succeeded" or new.get("certified")):
        was_tried = old.get("covered") or run.task_rules.uncovered_keeps_score
        new["gap"] = None if was_tried and all(map(separates_words, old["original"].values())) else "untried"
    return new


def threats_that_edited_markup(run: Plan, results: Iterable[Result]) -> set[str]:
    """An earlier release let threats edit markup. A score that rests on such a text may be lower than today's."""
    return {
        one.threat
        for one in results
        for perturbed in [one.perturbed, *(variant.perturbed for variant in one.variants)]
        for column, text in one.original.items()
        if not (run.is_audit or keeps_markup(text, perturbed[column]))
    }


def manifest(old: Fields) -> Fields:
    """Migrate a `defense.json`."""
    return {"multi_label": None, **training(old), "layers": list(map(_layer, old["layers"]))}


def _layer(old: Fields) -> Fields:
    """A `rerank` layer without a version has the first. Views that a layer was not calibrated with never alarm."""
    if old["kind"] == "rerank":
        return {"version": 1} | old
    if old.get("penalties") is None:
        return old
    return old | {"penalties": dict.fromkeys(_LATER_VIEWS.get(old["kind"], ()), _OUT_OF_REACH) | old["penalties"]}


def training(old: Fields) -> Fields:
    """Migrate the `request` of a defended folder, of a trained model or of an unfinished training."""
    if old["format_version"] == 4:
        return old
    request = dict(old["request"] or {})
    model = {"the model": request.pop("model", None)}
    data = {"the data": request.pop("data", None)}
    if "kind" in request:
        model |= {"the model's tokenizer": NOT_RECORDED, "the model's answers": NOT_RECORDED}
        request["n"], request["attack"] = request.pop("rows"), request.pop("attacks")
        request |= {name: request.get(name) or None for name in ("context", "siamese", "attack", "from_run")}
        request |= {"detect": NOT_RECORDED, "threshold": NOT_RECORDED}
    else:
        model["the model's files"] = NOT_RECORDED
        request.setdefault("hold_out", NOT_RECORDED)
    options = {flag_of(name): value for name, value in request.items()}
    return old | {"identity": asdict(Identity(_UNNAMED_RELEASE, model, data, options))}
