"""Step 1: change what the question is about."""

import re
from itertools import cycle, islice

from textattack_probe.distractors.helpers import Draft
from textattack_probe.distractors.other_names import Renamer
from textattack_probe.distractors.other_words import Reworder
from textattack_probe.distractors.tokens import Token
from textattack_probe.distractors.word_lists import NUMBER_WORDS, ORDINAL_WORDS, is_new, ordinal

# From a token's offset in the question to its new text. The empty text removes it.
Alteration = dict[int, str]

_YEAR = re.compile(r"\d{4}s?|\d\d?(?:st|nd|rd|th)")


class Alterer(Draft):
    """The names of people, places and bodies change, and so do figures, so that the statement is about another event.

    Titles and names of ordinary words stay if another name changes. Where no name or year does, one word also turns
    into its opposite or a noun into a near one. The paper changes them all, and has people repair the result.
    """

    def alterations(self, count: int) -> list[Alteration]:
        """Up to `count` ways to change the question. None if nothing that matters can change."""
        renamer = Renamer(**vars(self))
        names = renamer.other_names()
        is_enough = any(name[0] in self.essential for name in names) or any(map(self._is_a_label, self.essential))
        words = [{}] if is_enough else Reworder(**vars(self)).changes(count)
        is_last_resort = not words
        if is_last_resort:
            names = renamer.other_names(last_resort=True)
            words = [{}] if names or any(map(self._near_number, self.essential)) else []
        return [
            {**self._numbers(in_words=is_last_resort), **renamer.renamed(names, turn), **change}
            for turn, change in enumerate(islice(cycle(words), count))
        ]

    def unrelated(self, count: int) -> list[Alteration]:
        """Changes to an unrelated noun, for a question that `alterations` leaves as it was."""
        return Reworder(**vars(self)).unrelated(count)

    def _is_a_label(self, token: Token) -> bool:
        """Whether a number says which one is meant: `in 1850`, `season six`."""
        before = self.words[self.words.index(token) - 1]
        follows_a_noun = before.tag in ("NN1", "NP0") and before.start == token.start - len(before.text) - 1
        return bool(_YEAR.fullmatch(token.text) or (token.text in NUMBER_WORDS and follows_a_noun))

    def _numbers(self, *, in_words: bool) -> Alteration:
        """A number in words mostly counts the answer's parts, so it changes only if nothing else does."""
        asked = (token for token in self.words if token.start >= 0)
        tokens = (token for token in asked if in_words or not token.text.isalpha() or self._is_a_label(token))
        return {token.start: new for token in tokens if (new := self._near_number(token))}

    def _near_number(self, token: Token) -> str | None:
        for words in (NUMBER_WORDS, ORDINAL_WORDS):
            if token.text in words:
                return self.generator.choice([word for word in words if word != token.text])
        if token.is_name or not re.search(r"\d", token.text):
            return None
        options = (_shifted(token.text, step) for step in self.generator.sample(range(2, 9), 7))
        known = f"{self.context} {self.question}"
        return next((option for option in options if is_new(option, known)), _shifted(token.text, 11))


def _shifted(text: str, step: int) -> str:
    if found := re.fullmatch(r"(\d{1,9})(?:st|nd|rd|th)(.*)", text):
        return ordinal(int(found[1]) + (step if int(found[1]) < 12 else -step)) + found[2]
    if re.fullmatch(r"\d{3}0s", text):
        return f"{int(text[:4]) - 10 * step}s"
    if re.fullmatch(r"\d0s", text):
        return f"{(int(text[0]) - 1 + step) % 9 + 1}0s"

    def shift(number: re.Match[str]) -> str:
        value = int(number[0])
        return str(value - step if value > 20 else value + step)

    return re.sub(r"(?<![\d.,])\d{1,9}", shift, text)
