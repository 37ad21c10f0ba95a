"""`restore --fine-tune`: trains the model on what a typo still makes of a text after it has been restored."""

import json
from collections.abc import Sequence
from dataclasses import replace

import torch

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.restore.wrapper import RestoreDefense, restore_layer
from textattack_probe.defenses.training.retraining import Attacked, augment
from textattack_probe.defenses.training.trainer import Schedule, target_for
from textattack_probe.threats.typo_rules import typos_at
from textattack_probe.utils.files import replacing
from textattack_probe.utils.seeding import seeded

_ROUNDS = 2
_PLACES_TRIED, _TYPOS_A_PLACE = 24, 6
_SCORED, _KEPT = 8, 2


def train_on_misreadings(defense: RestoreDefense, rows: Sequence[Example], schedule: Schedule) -> None:
    """Train the model in place, in rounds, each on the misreadings that it then does worst on."""
    # Without the language model it misreads more, and sooner.
    reader = RestoreDefense(defense.inner, restore_layer({**defense.layer.entry, "masked_lm": None}))
    for number in range(_ROUNDS):
        work = schedule.work / f"round-{number}"
        work.mkdir(exist_ok=True)
        # A resumed round goes on from a checkpoint, so it must have the same texts.
        if not (stored := work / "misreadings.json").exists():
            found = [_worst_misreadings(reader, row, schedule.seed + number) for row in rows]
            with replacing(stored) as file:
                json.dump(found, file)
        copies = [[tuple(texts) for texts in own] for own in json.loads(stored.read_bytes())]
        attacked = list(map(Attacked, rows, copies))
        augment(defense.inner, attacked, replace(schedule, work=work, epochs=schedule.epochs / _ROUNDS))


def _worst_misreadings(defense: RestoreDefense, row: Example, seed: int) -> list[tuple[str, ...]]:
    generator, language = seeded(seed, *row.texts), defense.restorer.lexicon.language.code
    clean = tuple(map(defense.correct, row.texts))
    places = [(column, at) for column, text in enumerate(row.texts) for at in range(len(text))]
    misreadings: dict[tuple[str, ...], None] = {}
    for column, at in generator.sample(places, min(_PLACES_TRIED, len(places))):
        typos = list(typos_at(row.texts[column], "", at, language))
        for typo in generator.sample(typos, min(_TYPOS_A_PLACE, len(typos))):
            read = defense.correct(typo.apply({"": row.texts[column]})[""])
            if read.split() != clean[column].split():
                misreadings[(*clean[:column], read, *clean[column + 1 :])] = None
    drawn = generator.sample(list(misreadings), min(_SCORED, len(misreadings)))
    if not drawn:
        return []
    scores = defense.inner([texts[0] if len(texts) == 1 else texts for texts in drawn])
    target = target_for(row.truth, scores.shape[1])
    errors = 1 - scores[:, target] if isinstance(target, int) else (scores - torch.tensor(target)).abs().amax(1)
    return [drawn[place] for place in errors.argsort(descending=True, stable=True)[:_KEPT].tolist()]
