"""A fake answer among the question's words, in an order that states nothing."""

import random
from collections import Counter
from dataclasses import dataclass, replace

from textattack_probe.distractors.answer_types import answer_type
from textattack_probe.distractors.fake_answers import fake_answers
from textattack_probe.distractors.question import LONGEST_QUESTION, Asked, parse_question
from textattack_probe.distractors.tokens import DO, read_tokens
from textattack_probe.language.profiles import get_language, plain
from textattack_probe.text.answers import Answers
from textattack_probe.text.changes import WORD
from textattack_probe.text.passages import WH_WORDS

_LONGEST_RUN = 3
_LINKS = ("in", "by", "of", "was", "is", "to", "called", "because", "the", "as")
_OTHER_KINDS = ("name", "noun", "noun-phrase", "adjective", "verb", "year")


@dataclass(frozen=True, slots=True)
class Decoy:
    """The words around the fake answer, and the place that it takes among them."""

    around: tuple[str, ...]
    fake: str
    place: int

    @property
    def words(self) -> list[str]:
        return [*self.around[: self.place], *self.fake.split(), *self.around[self.place :]]


class Decoys:
    """One question's decoys, of at most `length` words."""

    def __init__(
        self, question: str, context: str, gold: Answers, length: int, language: str, generator: random.Random
    ) -> None:
        self.length, self.generator, self.language = length, generator, get_language(language)
        question = question[:LONGEST_QUESTION]
        words = WORD.findall(question)
        self.asked = [word for word in words if plain(word) not in WH_WORDS | DO and not gold.occur_in(word)]
        self.links = list(_LINKS if language == "en" else sorted(self.language.stop_words))
        self.links += [plain(word) for word in words if plain(word) in WH_WORDS and not gold.occur_in(word)]
        parsed = parse_question(read_tokens(question, context)) if language == "en" else None
        asked = parsed.asked if parsed else Asked("what")
        # Trying each kind of name costs less than a tagger's opinion.
        kinds = dict.fromkeys(answer_type(asked, gold, kind.__str__) for kind in ("PER", "LOC", "ORG", "MISC"))
        fakes = [fake for kind in kinds for fake in fake_answers(kind, gold, context, "diverse", generator)]
        fakes = fakes or fake_answers("name", gold, context, "diverse", generator)
        self.fakes = [fake.text for fake in fakes if len(fake.text.split()) <= length]
        # The reader may expect another kind of answer than we do.
        others = [fake for kind in _OTHER_KINDS for fake in fake_answers(kind, gold, context, "diverse", generator)[:3]]
        self.other_fakes = [fake.text for fake in others if len(fake.text.split()) <= length] or self.fakes

    def fresh(self) -> Decoy:
        """A new decoy, made of short runs of the question with the last run first."""
        fake, words = self.generator.choice(self.fakes), list(self.asked)
        drawn = self.generator.choice(self.links)
        link = [drawn] if self.generator.random() < 0.5 else []
        while words and len(words) + len(link) + len(fake.split()) > self.length:
            weights = [8 if self.language.is_stop_word(word) else 0.3 if word[0].isupper() else 1 for word in words]
            words.pop(self.generator.choices(range(len(words)), weights)[0])
        runs: list[list[str]] = []
        while words:
            size = self.generator.choice([2, _LONGEST_RUN, _LONGEST_RUN])
            runs.insert(0, words[:size])
            words = words[size:]
        place = sum(map(len, runs[: self.generator.randint(0, len(runs))]))
        around = [word for run in runs for word in run]
        return self._fitted(Decoy((*around[:place], *link, *around[place:]), fake, place + len(link)))

    def varied(self, decoy: Decoy) -> Decoy:
        """The decoy with one change: another fake answer, that answer elsewhere, a run moved, or a word put in."""
        generator, around = self.generator, list(decoy.around)
        at, change = generator.randint(0, len(around)), generator.random()
        if change < 0.25:
            fakes = self.fakes if change < 0.15 else self.other_fakes
            return self._fitted(replace(decoy, fake=generator.choice(fakes)))
        if change < 0.4:
            return replace(decoy, place=at)
        size = generator.randint(1, _LONGEST_RUN)
        if change < 0.6:
            run, around[at : at + size] = around[at : at + size], []
            at = generator.randint(0, len(around))
            around[at:at] = run
        elif change < 0.8:
            start = generator.randrange(len(self.asked) or 1)
            around[at : at + size] = self.asked[start : start + size]
        else:
            around.insert(decoy.place, generator.choice(self.links))
            decoy = replace(decoy, place=decoy.place + 1)
        return self._fitted(replace(decoy, around=tuple(around)))

    def _fitted(self, decoy: Decoy) -> Decoy:
        """The decoy cut to the length, and with no word more often than the question has it."""
        left = Counter(map(plain, self.asked)) | Counter(self.links)
        around, place = [], 0
        for at, word in enumerate(decoy.around):
            left[plain(word)] -= 1
            if left[plain(word)] >= 0:
                around.append(word)
                place += 1 if at < decoy.place else 0
        while len(around) + len(decoy.fake.split()) > self.length:
            at = self.generator.randrange(len(around))
            del around[at]
            place -= 1 if at < place else 0
        return Decoy(tuple(around), decoy.fake, place)
