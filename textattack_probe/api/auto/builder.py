"""The steps of `defend auto`: retrain if that helps, and then add each layer that helps."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean

import torch

from textattack_probe.api.auto.account import Account, Step, costs_in_words, gains_in_words, in_words
from textattack_probe.api.auto.judge import Change, Clean, Judge, compared, fooling_texts, looks_seen
from textattack_probe.api.auto.retraining import Copies, FineTuning, Refitting, Retraining
from textattack_probe.api.auto.rows import Pace, split_rows
from textattack_probe.datasets.load import read_data
from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.base import Wrapper, layers_of
from textattack_probe.defenses.decision import without_decision
from textattack_probe.defenses.folders import kind_of
from textattack_probe.defenses.kind import Materials
from textattack_probe.defenses.layered import LayerDefense
from textattack_probe.defenses.memory import remembering
from textattack_probe.defenses.registry import KINDS
from textattack_probe.defenses.remedies import suitable
from textattack_probe.defenses.training.estimators import can_refit, check_storable
from textattack_probe.defenses.training.trainer import Schedule
from textattack_probe.engine.inputs import Inputs
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.engine.undefended import latencies
from textattack_probe.errors import ProbeError
from textattack_probe.metrics.summary import summarise
from textattack_probe.options import EXTRA_FALSE_ALARMS, MINUTES, DefendOptions
from textattack_probe.report.next_step import harmful_threats
from textattack_probe.report.terminal import say, warn
from textattack_probe.runs.formats import Fields
from textattack_probe.runs.plan import AUGMENT, LETTERS
from textattack_probe.runs.records import Result
from textattack_probe.runs.store import Run
from textattack_probe.runtime.views import ViewLayer
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.classification.matching import in_model_terms
from textattack_probe.threats import families_of
from textattack_probe.utils.counting import listed
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

# Short runs survive most changes to a word, and longer ones keep more of its meaning.
_RUNS_OF_LETTERS = ((1, 3), (2, 5))
# What a remedy must gain, as a share of the attacked rows. A new model is more to review and deploy than a layer.
_GAIN_OF_A_LAYER, _GAIN_OF_A_MODEL, _GAIN_BEHIND_LAYERS = 0.015, 0.05, 0.01
# A remedy may cost this part of its gain on clean rows, and all of them together this share of the clean rows.
_COST_A_GAIN, _MOST_COST = 0.25, 0.05
_CLEAR = 0.05  # A difference in loss for which it is worth sharing out the false alarms in another way.
_FEWEST_TRAINED, _TIMED_TEXTS = 50, 10


@dataclass(slots=True)
class _Stack:
    """The layers that help one model, from the inside out."""

    layers: list[Wrapper]
    clean: Clean
    steps: list[Step]
    loss: float | None = None  # What the texts that fooled the model still cost behind them.


@dataclass(slots=True)
class _Candidate:
    """A model with no new layer, and what is known about it on the rows held apart."""

    model: Victim
    clean: Clean
    copies: Copies = field(default_factory=dict)  # Those that it has learned.
    results: list[Result] = field(default_factory=list)
    stack: _Stack | None = None


class Builder:
    """Whatever can be refused is refused when it is made."""

    # The clean figures of the model as it was, and how many harmless rows the defended one may flag.
    _before: Clean
    _most_alarms: int

    def __init__(self, options: DefendOptions, inputs: Inputs, run: Run) -> None:
        self._options, self._train, self._model = options, inputs.dataset, without_decision(inputs.victim)
        self._task, self._summary = TASKS[inputs.dataset.task], summarise(run)
        if (self._task.name, len(self._train.input_columns)) != (run.plan.task, len(run.plan.data.columns)):
            raise ProbeError(f"{run.folder} is a check of another task, or of other columns, than this model and data.")
        if not (failed := harmful_threats(self._summary)):
            raise ProbeError(f"No threat did much harm in {run.folder}, so there is nothing to defend against.")
        own = {family: threat.remedies for family, threat in families_of(self._task.name).items()}
        wanted = {name: own.get(name.partition(":")[0], ()) for name in failed}
        # From each remedy to the threats that it is made for.
        self._remedies = {
            remedy: [name for name in failed if remedy in wanted[name]]
            for remedy in suitable({remedy for name in failed for remedy in wanted[name]}, inputs.victim)
        }
        if not self._remedies:
            raise ProbeError(f"No defense against {listed(failed)} is left to try on this model.")
        self._layer_names = [name for name in self._remedies if name not in (LETTERS, AUGMENT)]
        self._answered = [name for name in failed if any(name in names for names in self._remedies.values())]
        self._unanswered = [name for name in failed if name not in self._answered]
        self._pace, self._judge = Pace(run, options.minutes or MINUTES), Judge(run.plan, options, self._train)
        unseen = None if options.calibrate_on is None else self._read(options.calibrate_on, inputs.victim)
        self._split = split_rows(self._train, unseen, run, self._pace, options.n, options.seed)
        self._attacked = self._split.judged[: self._pace.attacked(self._answered)]
        self._steps: list[Step] = []  # Those of retraining.

    def build(self, schedule: Schedule) -> tuple[Victim, Account]:
        """Return the defended model, and what was tried. The user's model is left as it is."""
        retraining, stand_in = self._retraining(schedule)
        first = self._candidate(stand_in or self._model)
        self._before = first.clean
        self._most_alarms = first.clean.false_alarms + self._extra_alarms(has_stand_in=bool(stand_in))
        best = first
        if isinstance(retraining, Refitting) and LETTERS in self._remedies:
            best = self._better(LETTERS, best, partial(self._on_letters, retraining), schedule)
        if retraining and AUGMENT in self._remedies:
            best = self._better(AUGMENT, best, partial(self._augmented, retraining, best, schedule.epochs), schedule)
        stack = self._stack(best, schedule)
        core = retraining.finished(best.model, best.copies) if retraining and best is not first else self._model
        defended = _around(core, stack.layers, schedule.work)
        texts = [self._train.columns_of(row) for row in (self._split.harmless or self._split.judged)[:_TIMED_TEXTS]]
        seconds = latencies([self._model, defended], texts, self._judge.max_seconds)
        costs = costs_in_words(self._task, self._split, self._before, stack.clean, _penalties_in(stack.layers), seconds)
        steps = [*self._steps, *stack.steps]
        account = Account(self._answered, self._unanswered, len(self._attacked), bool(stand_in), steps, costs)
        return copy.copy(defended), account

    def _read(self, data: object, victim: Victim) -> Rows:
        rows = read_data(data, self._options)
        return in_model_terms(rows, victim) if isinstance(victim, Classifier) else rows

    def _retraining(self, schedule: Schedule) -> tuple[Retraining | None, Victim | None]:
        """Return how to retrain the model, and a copy that has not seen the rows held apart, where there are such."""
        if not can_refit(self._model) and AUGMENT not in self._remedies:
            return None, None
        stand_in = None
        try:
            rows = self._with_own_classes()
            if not can_refit(self._model):
                return FineTuning(rows, self._split, schedule), None
            refitting = Refitting(rows, self._split, self._model)
            stand_in = refitting.stand_in()
            check_storable(self._model)
        except ProbeError as error:
            self._steps += [Step(name, None, str(error)) for name in (LETTERS, AUGMENT) if name in self._remedies]
            return None, stand_in
        return refitting, stand_in

    def _with_own_classes(self) -> dict[str, Example]:
        try:
            return {row.id: row for row in self._read(self._options.train, self._model).examples}
        except ProbeError as error:
            raise ProbeError("That needs training data with all of the model's labels.") from error

    def _extra_alarms(self, *, has_stand_in: bool) -> int:
        """Return how many more harmless rows the whole stack may flag. Rows that the model has seen allow none."""
        if is_seen := not has_stand_in and looks_seen(self._before, self._split, self._summary):
            warn(
                "The model does better on these rows than on the check's, so it was probably trained on them. The "
                "defense may cost more on new texts than is measured here. --calibrate-on takes unseen rows."
            )
        rows, given = len(self._split.harmless), self._options.extra_false_alarms
        share = EXTRA_FALSE_ALARMS if given is None else given
        if 0 < share * rows < 1:
            warn(f"{rows} harmless rows are too few to hold the extra false alarms to {share:.1%}.")
        # A layer that flags k of these rows flags about k + 1 of as many new ones.
        return 0 if is_seen else max(int(share * rows) - len(self._layer_names), 0)

    def _candidate(self, model: Victim) -> _Candidate:
        return _Candidate(model, self._judge.clean(model, self._split.judged, self._split.harmless))

    def _results(self, candidate: _Candidate, threats: Sequence[str]) -> list[Result]:
        if missing := [name for name in threats if all(result.threat != name for result in candidate.results)]:
            candidate.results += self._judge.attack(candidate.model, self._attacked, missing)
        return candidate.results

    def _on_letters(self, refitting: Refitting) -> _Candidate:
        candidates = (self._candidate(refitting.on_letters(letters)) for letters in _RUNS_OF_LETTERS)
        return max(candidates, key=lambda one: (one.clean.false_alarms <= self._most_alarms, one.clean.score))

    def _augmented(self, retraining: Retraining, old: _Candidate, epochs: float) -> _Candidate:
        threats, harmless = self._remedies[AUGMENT], {row.truth for row in self._split.harmless}
        rows = [row for row in self._split.learned if row.truth not in harmless]
        most = min(len(rows), self._options.n, retraining.most_rows)
        if (count := self._pace.trained(threats, epochs, most)) < min(most, _FEWEST_TRAINED):
            raise ProbeError(f"The time pays for only {count} rows to train on. --minutes gives it more.")
        drawn = draw_sample(rows, count, self._options.seed)
        copies: dict[str, list[tuple[str, ...]]] = {row.id: [] for row in drawn}
        for result in self._judge.attack(old.model, drawn, threats):
            # A model is sure of the rows that it was trained on, so the attempts that failed count too.
            attempt = result.closest or result.perturbed
            copies[result.id] += fooling_texts(result) or [tuple(attempt.values())] * (attempt != result.original)
        if not any(copies.values()):
            raise ProbeError("The attacks found no adversarial copy of any training row.")
        new = self._candidate(retraining.trained(old.model, copies))
        new.copies = copies
        return new

    def _better(self, name: str, old: _Candidate, make: Callable[[], _Candidate], schedule: Schedule) -> _Candidate:
        """Attack the old model and the new one alike, and return the one to go on with."""
        say(f"Trying {in_words(name)}.", error=True)
        try:
            new = make()
        except ProbeError as error:
            self._steps.append(Step(name, None, str(error)))
            return old
        if objection := self._objection(old.clean, new.clean, gain=1):
            self._steps.append(Step(name, False, objection))
            return old
        threats = self._remedies[name]
        changes = [compared(self._results(old, threats), self._results(new, threats), threat) for threat in threats]
        gain = fmean(change.gain for change in changes)
        objection = self._objection(old.clean, new.clean, gain)
        if new.copies and gain >= _GAIN_OF_A_MODEL and not objection and self._stack(old, schedule).layers:
            # Copies can make a model jumpy. Its layers then need higher penalties, and the whole is no better.
            before, after = (self._loss(one, self._stack(one, schedule)) for one in (old, new))
            if before - after < _GAIN_BEHIND_LAYERS:
                objection = f"Behind the layers, the attacks' texts cost {after:.1%} with it and {before:.1%} without."
        self._steps.append(step := self._step(name, changes, gain >= _GAIN_OF_A_MODEL, objection))
        return new if step.kept else old

    def _loss(self, core: _Candidate, stack: _Stack) -> float:
        if stack.loss is None:
            model = stack.layers[-1] if stack.layers else core.model
            stack.loss = self._judge.loss(model, self._results(core, self._answered), self._attacked)
        return stack.loss

    def _stack(self, core: _Candidate, schedule: Schedule) -> _Stack:
        """The spare false alarms go to the innermost layer, which has most views, unless the outermost needs them more.

        Penalties add up, so what the inner layer is spared, the outer one may have to make up for.
        """
        if core.stack:
            return core.stack
        names = self._layer_names
        with remembering(core.model, {}):
            core.stack = self._new_stack(core, names, names, schedule)
            if len(names) > 1 and self._most_alarms > core.clean.false_alarms and self._loss(core, core.stack) > _CLEAR:
                other = self._new_stack(core, names, names[-1:], schedule)
                if self._loss(core, other) < self._loss(core, core.stack) - _CLEAR:
                    core.stack = other
        return core.stack

    def _new_stack(self, core: _Candidate, names: list[str], spenders: list[str], schedule: Schedule) -> _Stack:
        """Calibrate each layer inside the stack, and judge it alone, since the texts were found without any layer."""
        layers: list[Wrapper] = []
        clean, steps = core.clean, []
        for name in names:
            say(f"Trying {name}.", error=True)
            alarms = self._most_alarms - clean.false_alarms if name in spenders else 0
            try:
                layer = self._layer(name, layers[-1] if layers else core.model, alarms, schedule)
            except ProbeError as error:
                steps.append(Step(name, None, str(error)))
                continue
            alone, results = _around(core.model, [layer], schedule.work), self._results(core, self._remedies[name])
            replays = (self._judge.replayed(alone, results, self._attacked, one) for one in self._remedies[name])
            changes = [change for change in replays if change]
            gain, after = max((change.gain for change in changes), default=0), self._candidate(layer).clean
            steps.append(self._step(name, changes, gain >= _GAIN_OF_A_LAYER, self._objection(clean, after, gain)))
            if steps[-1].kept:
                layers, clean = [*layers, layer], after
        return _Stack(layers, clean, steps)

    def _layer(self, name: str, inner: Victim, alarms: int, schedule: Schedule) -> Wrapper:
        kind, options, harmless = KINDS[name], self._options, [*self._split.harmless, *self._split.familiar]
        needs_torch = isinstance(layers_of(inner)[0].model, torch.nn.Module)
        shared: Fields = {"masked_lm": options.masked_lm or (None if needs_torch else "none")}
        if harmless:
            extra = (alarms + 0.5) / len(harmless)
            shared |= {"detect": options.detect, "threshold": options.threshold, "extra_false_alarms": extra}
        own = {option: value for option, value in shared.items() if option in kind.options}
        own |= {"out": options.out, "language": options.language, "seed": options.seed}
        settled = kind.settled(DefendOptions(name, options.model, options.train, **own))
        victim = self._judge.decided(inner) if "detect" in own else inner
        kind.check(victim, settled)
        materials = Materials(self._split.learned, (), (), harmless or self._split.judged, schedule, lambda _: None)
        layer = kind.build(victim, settled, materials)
        assert isinstance(layer, Wrapper)
        return layer

    def _objection(self, old: Clean, new: Clean, gain: float) -> str | None:
        if new.false_alarms > self._most_alarms:
            flagged = f"{new.false_alarms} of {len(self._split.harmless)} harmless rows"
            return f"It flags {flagged}, and {self._most_alarms} are allowed."
        if old.score - new.score > _COST_A_GAIN * max(gain, 0) or self._before.score - new.score > _MOST_COST:
            return f"It takes the clean score from {old.score:.1%} to {new.score:.1%}."
        return None

    def _step(self, name: str, changes: Sequence[Change], helps: bool, objection: str | None) -> Step:
        gains = gains_in_words(name, self._task, changes)
        return Step(name, helps and not objection, f"{gains} {objection}" if objection else gains)


def _penalties_in(layers: Sequence[Wrapper]) -> int:
    views = [one.layer for one in layers if isinstance(one, LayerDefense) and isinstance(one.layer, ViewLayer)]
    return sum(layer.fitted_penalties for layer in views)


def _around(model: Victim, layers: Sequence[Wrapper], work: Path) -> Victim:
    """Return another model behind the same layers."""
    for layer in layers:
        model = kind_of(layer).load(model, kind_of(layer).save(layer, work), work)
    return model
