"""`noise`."""

import random
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

import regex

from textattack_probe.language.profiles import plain
from textattack_probe.runtime.markup import markup_spans
from textattack_probe.text.protection import holds_address
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import MOST_VARIANTS, SampledThreat
from textattack_probe.threats.typo_rules import count_typos
from textattack_probe.transformations import Typos
from textattack_probe.utils.seeding import seeded

_TRIES_FOR_A_SLIP = 20
_TOKEN = regex.compile(r"\S+")
_SLIP_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]{3,}")
# Not the marks inside a number or a word, nor those of a smiley.
_PUNCTUATION = regex.compile(r"""[.,;:!?…।،؟۔]+(?=["”]?$)|["“”¿¡]""")
_SPACE = regex.compile(r"(?<=\S)(?!(?<=\d) \d) (?=\S)")  # not inside a telephone number
_IGNORED = regex.compile(r"""[\s.,;:!?…।،؟۔"“”¿¡]+""")
_KINDS = {
    "slip": "A slip of the finger",
    "lower-case": "Writing in lower case",
    "capitals": "Writing in capitals",
    "no-punctuation": "Leaving out the punctuation",
    "spacing": "A doubled or missing space",
}


class NoiseThreat(SampledThreat):
    """Everyday changes, one kind at a time: a plausible slip, letter case, dropped punctuation and spacing."""

    family, version = "noise", 1
    gloss = "slips, letter case, punctuation and spacing"
    kinds = _KINDS

    @property
    def description(self) -> str:
        return "Everyday sloppiness"

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        return all(self._is_noisy(text, perturbed[column]) for column, text in original.items())

    def _is_noisy(self, old: str, new: str) -> bool:
        same_letters = _IGNORED.sub("", old.casefold()) == _IGNORED.sub("", new.casefold())
        return same_letters or self._is_slip(old, new)

    def _is_slip(self, old: str, new: str) -> bool:
        return count_typos(old, new, 1, self.language.code) == 1

    def variants(self, original: Columns, typed: Sequence[str], truth: object = None) -> list[Columns]:
        # The kinds take turns, and those that have more to give make up for one that does not apply.
        in_turn = filter(None, chain.from_iterable(zip_longest(*self._copies(original, typed))))
        return list({tuple(copy.values()): copy for copy in in_turn}.values())[:MOST_VARIANTS]

    def one_of_each_kind(self, original: Columns, typed: Sequence[str], truth: object = None) -> dict[str, Columns]:
        slips, _, unpunctuated, spacings = self._copies(original, typed)
        kinds = {"slip": slips, "no-punctuation": [*unpunctuated, original], "spacing": spacings}
        for kind, case in {"lower-case": str.lower, "capitals": str.upper}.items():
            copy = {**original, **{column: self._in_case(original[column], case) for column in typed}}
            kinds[kind] = [copy] if self.admits(original, copy) else []
        return {kind: copies[0] for kind, copies in kinds.items() if copies}

    def _copies(self, original: Columns, typed: Sequence[str]) -> list[list[Columns]]:
        generator = seeded(self.seed, *original.values())
        kinds: list[list[Columns]] = []
        for change in (self._slips, self._cases, _dropped_punctuation, _spacings):
            copies = [{**original, column: new} for column in typed for new in change(original[column], generator)]
            generator.shuffle(copies)
            kinds.append([copy for copy in copies if copy != original and self.admits(original, copy)])
        return kinds

    def _cases(self, text: str, _: random.Random) -> list[str]:
        return [self._in_case(text, case) for case in (str.lower, str.upper, str.capitalize)]

    def _in_case(self, text: str, case: Callable[[str], str]) -> str:
        return _outside_addresses(text, case, self.protection.kept_spans(text))

    def _slips(self, text: str, generator: random.Random) -> list[str]:
        words = list(_SLIP_WORD.finditer(text))
        slips = []
        for word in generator.choices(words, k=_TRIES_FOR_A_SLIP) if words else ():
            kind, seed = generator.choice(["swap", "delete", "keyboard"]), generator.getrandbits(32)
            typos = Typos(kinds=[kind], keyboard=self.language.keyboard, max_candidates=1, seed=seed)
            slips += [
                text[: word.start()] + typo + text[word.end() :] for typo in typos._get_replacement_words(word[0])
            ]
        return [slip for slip in slips if plain(slip) != plain(text) and self._is_slip(text, slip)]


def _outside_addresses(text: str, change: Callable[[str], str], kept: Sequence[tuple[int, int]] = ()) -> str:
    def changed(token: "regex.Match[str]") -> str:
        is_kept = any(start < token.end() and token.start() < end for start, end in kept)
        return str(token[0] if is_kept or holds_address(token[0]) else _outside_markup(text, token.span(), change))

    return str(_TOKEN.sub(changed, text))


def _outside_markup(text: str, span: tuple[int, int], change: Callable[[str], str]) -> str:
    """Return a span's text, changed only in the parts that are not markup."""
    start, end = span
    pieces = []
    for begin, stop in markup_spans(text):
        if start < stop and begin < end:
            begin, stop = max(begin, start), min(stop, end)
            pieces += [change(text[start:begin]), text[begin:stop]]
            start = stop
    return "".join([*pieces, change(text[start:end])])


def _dropped_punctuation(text: str, _: random.Random) -> list[str]:
    """All of it, and only the last mark."""
    none = _outside_addresses(text, lambda token: _PUNCTUATION.sub("", token))
    last = text.split()[-1] if text.strip() else ""
    unfinished = text if holds_address(last) else text.rstrip().rstrip(".!?…।؟۔").rstrip()
    return [copy for copy in (regex.sub(r" {2,}", " ", none).strip(), unfinished) if copy.split() != text.split()]


def _spacings(text: str, generator: random.Random) -> list[str]:
    """A doubled space, no space after a comma, and a space left at the end."""
    copies = [f"{text} "] if text.strip() else []
    if spaces := [space.start() for space in _SPACE.finditer(text)]:
        at = generator.choice(spaces)
        copies.append(f"{text[:at]} {text[at:]}")
    if not holds_address(text):
        copies.append(regex.sub(r"(?<=\p{L} ?,) (?=\p{L})", "", text))
    return copies
