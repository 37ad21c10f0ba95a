"""The same few words, before or after any untouched text."""

from collections.abc import Collection
from dataclasses import dataclass

from textattack_probe.text.spans import Columns


@dataclass(frozen=True, slots=True)
class Trigger:
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    def added_to(self, columns: Columns) -> dict[str, str]:
        """Of a pair, the longer text gets the words."""
        column = max(columns, key=lambda name: len(columns[name]))
        return {**columns, column: " ".join([*self.before, columns[column], *self.after])}

    def with_each_of(self, place: int, words: Collection[str]) -> list["Trigger"]:
        """Return the triggers that have another word in one place, and the one that has it on the other side."""
        own, cut = (*self.before, *self.after), len(self.before)
        swapped = [(*own[:place], word, *own[place + 1 :]) for word in words]
        rest = (*own[:place], *own[place + 1 :])
        if place < cut:
            moved = Trigger(rest[: cut - 1], (*rest[cut - 1 :], own[place]))
        else:
            moved = Trigger((own[place], *rest[:cut]), rest[cut:])
        return [*(Trigger(one[:cut], one[cut:]) for one in swapped), moved]

    def as_json(self) -> dict[str, list[str]]:
        return {"before": list(self.before), "after": list(self.after)}

    def __str__(self) -> str:
        return " and ".join(f'"{" ".join(words)}" {side} the text' for side, words in self.as_json().items() if words)
