"""A sequence of arbitrary words after the passage, for AddAny and AddCommon (Jia and Liang, 2017)."""

import random
from collections.abc import Iterable, Sequence
from functools import cache

from textattack.shared import AttackedText
from textattack.transformations import Transformation
from wordfreq import available_languages, top_n_list

from textattack_probe.language.profanity import profanity_in
from textattack_probe.text.attacked import append_to_passage, columns_of
from textattack_probe.text.changes import LETTERS, WORD
from textattack_probe.text.passages import read_question
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_choice, check_count, check_flag

_COMMON_WORDS = 1000


@cache
def _common_words(language: str, allow_profanity: bool = False) -> list[str]:
    """A word that is left out gives its place to a later one, so that a seed draws the same others either way."""
    words = [word for word in top_n_list(language, 2 * _COMMON_WORDS) if LETTERS.fullmatch(word)]
    if allow_profanity:
        return words[:_COMMON_WORDS]
    spare = (word for word in words[_COMMON_WORDS:] if not profanity_in(word, language))
    return [next(spare) if profanity_in(word, language) else word for word in words[:_COMMON_WORDS]]


class AddWords(Transformation):
    """Appends random common words to the passage, and from then on swaps one of them at a time.

    Args:
        num_words: The sequence's length.
        num_common: How many of the 1,000 commonest words to try at a place.
        question_words: Whether to try all the question's words too.
        language: Any language that wordfreq has.
        allow_profanity: Whether the common words may be profanity or slurs.
        seed: Decides, with the example, which words are drawn.
    """

    def __init__(
        self,
        *,
        num_words: int = 10,
        num_common: int = 20,
        question_words: bool = True,
        language: str = "en",
        allow_profanity: bool = False,
        seed: int = 0,
    ) -> None:
        check_count("num_words", num_words)
        check_count("num_common", num_common, 0 if question_words else 1)
        check_flag("question_words", question_words)
        check_choice("language", language, sorted(available_languages()))
        check_flag("allow_profanity", allow_profanity)
        check_count("seed", seed, 0)
        self.num_words, self.num_common, self.question_words = num_words, min(num_common, _COMMON_WORDS), question_words
        self.language, self.seed = language, seed
        self._common = _common_words(language, allow_profanity)

    def start(self, original: AttackedText, generator: random.Random) -> AttackedText:
        """The passage with a fresh random sequence."""
        return self._append(original, generator.choices(self._common, k=self.num_words))

    def swaps(self, text: AttackedText, place: int, generator: random.Random) -> list[AttackedText]:
        """`text`, which has a sequence, with each of the words to try at one place of it."""
        original, words = text.attack_attrs["sequence"]
        asked = WORD.findall(read_question(columns_of(original))[0]) if self.question_words else []
        options = dict.fromkeys([*asked, *generator.sample(self._common, self.num_common)])
        others = (new for new in options if new != words[place])
        return [self._append(original, [*words[:place], new, *words[place + 1 :]]) for new in others]

    def _append(self, original: AttackedText, words: Sequence[str]) -> AttackedText:
        text = append_to_passage(original, words)
        text.attack_attrs.update(sequence=(original, tuple(words)), last_transformation=self)
        return text

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        generator = seeded(self.seed, *read_question(columns_of(current_text)))
        if "sequence" not in current_text.attack_attrs:
            return [self.start(current_text, generator)]
        return [text for place in range(self.num_words) for text in self.swaps(current_text, place, generator)]

    def extra_repr_keys(self) -> list[str]:
        return ["num_words", "num_common", "question_words"]
