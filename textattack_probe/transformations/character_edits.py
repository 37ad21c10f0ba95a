"""Every single edit of one character."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.errors import ProbeError
from textattack_probe.language.keyboards import LAYOUTS, neighbours
from textattack_probe.text.attacked import apply_edit, columns_of, regions
from textattack_probe.text.spans import Edit, Span, graphemes
from textattack_probe.utils.validation import check_choice, check_choices

KINDS = ("swap", "delete", "insert", "keyboard", "substitute")


class CharacterEdits(Transformation):
    """One edit anywhere: in any word, at its ends, and in the spaces and punctuation, which joins and splits words.

    Args:
        kinds: Any of `swap` (two neighbours), `delete`, `insert`, `keyboard` (a neighbouring key) and `substitute`.
        alphabet: The characters to insert and substitute. By default the keyboard's small letters and the space.
        keyboard: Such as `qwerty`, `qwertz`, `azerty` or `йцукен`.
    """

    def __init__(self, *, kinds: Sequence[str] = KINDS, alphabet: str | None = None, keyboard: str = "qwerty") -> None:
        self.kinds = check_choices("kinds", "typo kind", kinds, KINDS)
        check_choice("keyboard", keyboard, LAYOUTS)
        if alphabet is not None and not (isinstance(alphabet, str) and alphabet):
            raise ProbeError(f"alphabet must be a text of the characters to use, such as 'abc ', not {alphabet!r}.")
        self.keyboard = keyboard
        self.alphabet = "".join(dict.fromkeys(alphabet or [*sorted(neighbours(keyboard)), " "]))

    def _keystrokes(self, text: str) -> list[str]:
        """A letter with its accents is one, unless they are typed by themselves, as Hindi's vowel signs are."""
        return [key for one in graphemes(text) for key in (one if one[-1] in self.alphabet else [one])]

    def edits(self, columns: Mapping[str, str], region: Span) -> Iterator[Edit]:
        """The edits that start in a region. The last region of a column also has the insertions at its end."""
        text, keys = columns[region.column], neighbours(self.keyboard)
        letters = self._keystrokes(region.read(columns))
        following = [*letters[1:], "".join(self._keystrokes(text[region.end : region.end + 32])[:1])]
        starts = accumulate(map(len, letters), initial=region.start)
        for start, letter, after in zip(starts, letters, following, strict=False):
            end = start + len(letter)
            near = keys.get(letter.lower(), "")
            options = {
                "swap": [(end + len(after), after + letter)] if after not in ("", letter) else [],
                "delete": [(end, "")],
                "insert": [(start, new) for new in self.alphabet],
                "keyboard": [(end, key.upper() if letter.isupper() else key) for key in near],
                "substitute": [(end, new) for new in self.alphabet if new != letter],
            }
            yield from (Edit(region.column, start, stop, new) for kind in self.kinds for stop, new in options[kind])
        if region.end == len(text) and "insert" in self.kinds:
            yield from (Edit(region.column, region.end, region.end, new) for new in self.alphabet)

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        columns, own = columns_of(current_text), regions(current_text)
        edits = (edit for index in sorted(own.keys() & indices_to_modify) for edit in self.edits(columns, own[index]))
        distinct = {tuple(edit.apply(columns).values()): edit for edit in edits}
        return [apply_edit(current_text, edit) for edit in distinct.values()]

    def extra_repr_keys(self) -> list[str]:
        return ["kinds", "alphabet", "keyboard"]
