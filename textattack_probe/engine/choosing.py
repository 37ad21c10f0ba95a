"""Settles a run's language and its threats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from textattack_probe.datasets.rows import Example
from textattack_probe.engine.inputs import Inputs
from textattack_probe.errors import ProbeError
from textattack_probe.language.detection import recognise
from textattack_probe.language.profiles import ENGLISH, Language, get_language
from textattack_probe.options import CheckOptions, ThreatOptions
from textattack_probe.runs.plan import Plan
from textattack_probe.tasks import TASKS, Task
from textattack_probe.text.protection import Protection
from textattack_probe.threats import every_threat, own_threat, threat_named
from textattack_probe.threats.base import Source, Threat
from textattack_probe.threats.own import OwnThreat
from textattack_probe.threats.recipe import preset, recipe_threat
from textattack_probe.utils.declarations import flag_of
from textattack_probe.utils.validation import as_list, by_name


@dataclass(frozen=True, slots=True)
class Choice:
    threats: Sequence[Threat]
    language: str | None  # None if it is not one of ours.
    left_out: list[str]  # The threats that the language lacks.
    notices: list[str]

    @property
    def own(self) -> list[Threat]:
        """The user's threats, which cannot be made again from a plan."""
        return [threat for threat in self.threats if isinstance(threat, OwnThreat)]


def choose_threats(options: CheckOptions, inputs: Inputs, sample: Sequence[Example], baseline: Plan | None) -> Choice:
    """Choose a check's threats: the given ones, or else the baseline's, or else the task's standard ones."""
    supported, notices = _choose_language(options.language, sample)
    language, task, seed = supported or ENGLISH, TASKS[inputs.dataset.task], options.seed or 0
    given = options.threat_list or (_names_in(baseline) if baseline else _standard(task, language, options))
    names, own = _ours_and_own(given, options, inputs, sample)
    asked = [threat_named(name, task.name, language.code, seed, keep=options.keep or ()) for name in names]
    families = [threat.family for threat in asked]
    asked.sort(key=lambda threat: (families.index(threat.family), threat.size))
    threats = [threat for threat in asked if threat.works_in(language)]
    left_out = [threat.name for threat in asked if not threat.works_in(language)]
    notices += _about(left_out, language) + _about_keep(options, sample)
    if not threats and not own:
        raise ProbeError(f"{' '.join(_about(left_out, language))} No threat is left to check.")
    threats = [*_with_options(threats, options, inputs, baseline), *own]
    return Choice(threats, supported.code if supported else None, left_out, notices)


def _names_in(run: Plan) -> list[str]:
    if own := [name for name, record in run.threats.items() if record.source is not None]:
        raise ProbeError(f"The baseline has your own threat {own[0]}. Give it again, and the others, with --threat.")
    return list(run.threats)


def _ours_and_own(
    given: Sequence[object], options: CheckOptions, inputs: Inputs, sample: Sequence[Example]
) -> tuple[list[str], list[OwnThreat]]:
    """Return the names of our threats among those given, and the user's own."""
    texts, task = [inputs.dataset.columns_of(example) for example in sample], TASKS[inputs.dataset.task]
    names, own = [], {}
    for one in given:
        if (threat := own_threat(one)) is None:
            names.append(str(one))
        elif threat.name in own:
            raise ProbeError(f"Two of your threats are called {threat.name}. Name one with Threat.of(..., name=...).")
        else:
            threat = replace(threat, seed=options.seed or 0, protection=Protection(options.keep or ()))
            own[threat.name] = threat.fitted_to(texts, task)
    return names, list(own.values())


def _standard(task: Task, language: Language, options: CheckOptions) -> list[str]:
    """Return the task's standard threats, with the stand-ins that the language needs or that a threshold names."""
    names = []
    for name in task.standard_threats:
        threat = threat_named(name, task.name)
        stand_in = threat.stand_in and threat_named(threat.stand_in, task.name)
        if stand_in and stand_in.works_in(language) and not threat.works_in(language):
            names.append(stand_in.name)
        else:
            names += [name, stand_in.name] if stand_in and stand_in.name in by_name(options.fail_under) else [name]
    return names


def choose_recipes(options: CheckOptions, inputs: Inputs, sample: Sequence[Example], specs: Sequence[str]) -> Choice:
    """Choose an audit's attacks: the given ones, or else the task's preset."""
    language = get_language(options.language or ENGLISH.code)
    _, notices = _choose_language(language.code, sample)
    specs, left_out = (specs, []) if specs else preset(TASKS[inputs.dataset.task], inputs.victim, language)
    threats = [recipe_threat(spec, language, options.seed or 0, as_list(options.keep)) for spec in specs]
    return Choice(threats, language.code, left_out, notices + _about_keep(options, sample) + _about(left_out, language))


def _with_options(threats: list[Threat], options: CheckOptions, inputs: Inputs, baseline: Plan | None) -> list[Threat]:
    """Give each threat its own options. Those that are not given are as in the baseline."""
    given = options.given(ThreatOptions)
    for name, value in given.items():
        owners = [kind for kind in every_threat() if name in kind.own_options()]
        is_default = isinstance(value, str) and value == owners[0].own_options()[name]
        if not is_default and not any(type(threat) in owners for threat in threats):
            raise ProbeError(
                f"{flag_of(name)} is for the threat {owners[0].pattern()}, which this check does not have. "
                "Add it with --threat."
            )
    settled = []
    for threat in threats:
        earlier = baseline.threats[threat.name].settings if baseline and threat.name in baseline.threats else {}
        inherited = (name for name in threat.own_options() if name not in threat.never_inherited)
        own = {name: earlier[name] for name in inherited if name in earlier}
        largest = max(other.size for other in threats if other.family == threat.family)
        source = Source(inputs.dataset, options.detect, largest)
        own |= {name: threat.read_option(name, given[name], source) for name in threat.own_options() if name in given}
        settled.append(replace(threat, **own))
    return settled


def _choose_language(given: str | None, sample: Sequence[Example]) -> tuple[Language | None, list[str]]:
    """Return the language and any notice about it. One that is given holds, whatever the texts look like."""
    found = recognise(text for example in sample for text in example.texts)
    if given is None and found.code:
        return get_language(found.code), []
    if given is None:
        return None, [
            f"The texts are in {found.name}, which is not supported, so our threats attack no example. If that is a "
            "mistake, give --language."
        ]
    language = get_language(given)
    if found.code == language.code:
        return language, []
    advice = f"Give --language {found.code}." if found.code else "That language is not supported."
    return language, [
        f"The texts seem to be in {found.name}, and are attacked as {language.name}. A success may have changed their "
        f"meaning, and a failure says little. {advice}"
    ]


def _about(left_out: Sequence[str], language: Language) -> list[str]:
    return [f"{name} is left out: it does not work in {language.name}." for name in left_out]


def _about_keep(options: CheckOptions, sample: Sequence[Example]) -> list[str]:
    texts = [text for example in sample for text in example.texts]
    unused = (pattern for pattern in as_list(options.keep) if not any(map(Protection(pattern).kept_spans, texts)))
    return [f"--keep {pattern!r} matches nothing in the sample." for pattern in unused]
