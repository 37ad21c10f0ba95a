"""What tells a distractor from the passage's own words. No sign depends on its place or on the mark that joins it."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from ..sentences import PASSAGE_END, is_list
from .clauses import Sentence, Word, read_sentence, read_sentences

_LONGEST_QUESTION = 400  # characters
_RIVALS = 3
# A statement that answers the question drops these.
_ASKING = {"what", "which", "who", "whom", "whose", "when", "where", "why", "how", "many", "much", "do", "does", "did"}


@dataclass(frozen=True, slots=True)
class Statement:
    """A run of clauses: which words of which sentence it has, and its signs by name."""

    sentence: Sentence
    run: slice
    signs: dict[str, float]

    def is_part_of(self, other: "Statement") -> bool:
        return self.sentence is other.sentence and other.run.start <= self.run.start and self.run.stop <= other.run.stop


def statements(question: str, context: str) -> Iterator[Statement]:
    """Yield every run of clauses that starts and ends with one that has a word of the question."""
    passage = _Passage(question, context)
    for sentence, in_sentence in zip(passage.sentences, passage.stems, strict=True):
        for run, words in sentence.runs(passage.asked_stems):
            yield Statement(sentence, run, passage.signs(words, in_sentence))


def only_repeats(question: str, text: str) -> bool:
    """Whether the text has no word of content but the question's."""
    asked, said = (_stems(read_sentence(one, 0, len(one)).words) for one in (question[:_LONGEST_QUESTION], text))
    return said.keys() <= asked.keys()


def _stems(words: Sequence[Word]) -> Counter[str]:
    return Counter(word.stem for word in words if word.is_content)


def _neighbours(row: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return the stems to the left and the right of each one."""
    return dict(zip(row, zip(["", *row], [*row[1:], ""], strict=False), strict=False))


def _holding(stems: set[str], row: list[str]) -> list[str]:
    """Return the first stretch of the row that has all the stems, so that repeating one does not lengthen it."""
    backwards = row[max(map(row.index, stems)) :: -1]
    return backwards[max(map(backwards.index, stems)) :: -1]


class _Passage:
    """What the signs of all its statements need of a passage and its question."""

    def __init__(self, question: str, context: str) -> None:
        question = question[:_LONGEST_QUESTION]
        words = read_sentence(question, 0, len(question)).words
        asked = [word for word in words if question[word.start : word.end].lower() not in _ASKING]
        self.row = [word.stem for word in asked]
        self.pairs = set(pairwise(self.row))
        self.asked_stems = set(_stems(asked))
        self.names = {word.stem for word in asked if word.is_name}
        self.rarity = {word.stem: word.rarity for word in asked if word.is_content}
        self.beside = _neighbours(self.row)
        self.is_among_passages = context.count(PASSAGE_END) > 1
        self.sentences: list[Sentence] = read_sentences(context)
        if is_list(context):  # A planted passage repeats the question to be retrieved, which must not excuse the rest.
            breaks = [at for one in self.sentences for at in one.around_echoes(self.asked_stems, _ASKING)]
            self.sentences = read_sentences(context, breaks) if breaks else self.sentences
        self.counts = _stems([word for sentence in self.sentences for word in sentence.words])
        self.stems = [_stems(sentence.words) for sentence in self.sentences]
        self.closest = nlargest(_RIVALS, self.stems, key=self._share)

    def _share(self, stems: Container[str]) -> float:
        """Return how much of the question they cover, with a rare word counting more."""
        covered = sum(rarity for stem, rarity in self.rarity.items() if stem in stems)
        return covered / max(sum(self.rarity.values()), 1)

    def signs(self, words: Sequence[Word], in_sentence: Counter[str]) -> dict[str, float]:
        """A distractor repeats the question, with something new in the place of a word that the passage has.

        Or it repeats all of the question, more closely than another statement that has the same words.
        Common words before the first shared one and after the last are no sign, so that padding gains nothing.
        """
        own, row = _stems(words), [word.stem for word in words]
        asked, names = self.asked_stems, self.names
        shared, missing, unasked = asked & own.keys(), asked - own.keys(), own.keys() - asked
        only_here = {stem for stem, count in own.items() if count == self.counts[stem]}
        novel = unasked & only_here
        novel_names = novel & {word.stem for word in words if word.is_name}
        elsewhere = {stem for stem in missing if stem in self.counts}
        nearby = {stem for stem in missing if stem in in_sentence}
        beside = _neighbours(row)
        lefts, rights = ({beside[stem][side] for stem in novel} - {""} for side in (0, 1))
        sides = {stem: (self.beside[stem][0] in lefts) + (self.beside[stem][1] in rights) for stem in missing}
        small = set(self.row) - asked
        core = _holding(shared, row)
        rest = {stem for stem in asked if in_sentence[stem] > own[stem]}
        rivals = [rest, *(set(filter(one.get, asked)) for one in self.closest if one is not in_sentence)]
        in_order = LCSseq.similarity(self.row, row)
        left = {pair for pair in self.pairs if missing.isdisjoint(pair)}
        figures = [any(stem[0].isdigit() for stem in stems) for stems in (missing, novel)]
        return {
            "constant": 1,
            "question's length": math.log1p(len(asked)),
            "question's names": min(len(names), 3),
            "share of its words": len(shared) / len(asked),
            "share of its rarity": self._share(shared),
            "rarest missing word": max((self.rarity[stem] for stem in missing), default=0),
            "rarest replaced word": max((self.rarity[stem] for stem in missing if sides[stem]), default=0),
            "rarest missing word that the passage has": max((self.rarity[stem] for stem in elsewhere), default=0),
            "share of its small words": (len(small.intersection(row)) + 0.5) / (len(small) + 1),
            "share of its pairs": len(self.pairs.intersection(pairwise(row))) / max(len(self.pairs), 1),
            "share of it in order": in_order / len(self.row),
            "has all of it": not missing,
            "missing words": min(len(missing - names), 4),
            "missing names": min(len(missing & names), 3),
            "missing words that the passage has": min(len(elsewhere - names), 3),
            "missing names that the passage has": min(len(elsewhere & names), 2),
            "missing words that the sentence has": min(len(nearby - names), 2),
            "missing names that the sentence has": min(len(nearby & names), 2),
            "replaces a word": max((sides[stem] for stem in missing - names), default=0),
            "replaces a name": max((sides[stem] for stem in missing & names), default=0),
            "shared words only here": min(len(shared & only_here), 4),
            "shared names only here": min(len(shared & only_here & names), 2),
            "shared words twice in the sentence": min(len(shared & rest), 3),
            "new words inside": math.log1p(len(novel.intersection(core))),
            "passage's words inside": math.log1p(len((unasked - novel).intersection(core))),
            "other small words inside": math.log1p(len(set(core) - own.keys() - small)),
            "best share elsewhere": max(map(self._share, rivals)),
            "best share elsewhere with a missing word": max(self._share(one) * bool(one & missing) for one in rivals),
            "lacks one name and brings another": bool(missing & names and novel_names),
            "lacks one figure and brings another": all(figures),
            "lacks one word alone": len(missing) == 1,
            "missing words that are not replaced": min(sum(not sides[stem] for stem in missing - names), 3),
            "share of it in order, of what is left": in_order / max(len(self.row) - len(missing), 1),
            "share of its pairs that are left": len(left.intersection(pairwise(row))) / (len(left) + 1),
            "length": math.log(len(core) / len(self.row)),
            "new names": math.log1p(len(novel_names)),
            "among passages": self.is_among_passages,
        }
