"""Step 2: wrong answers of the kind that the question asks for."""

import random
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from textattack_probe.distractors.fake_answers import FakeAnswer, Form, fake_answers, form_of
from textattack_probe.distractors.figures import near_amount, near_date
from textattack_probe.distractors.names import Names, takes_an_article
from textattack_probe.distractors.neighbours import Near, Neighbours, is_counted, singular
from textattack_probe.distractors.question import Asked
from textattack_probe.distractors.tokens import Token, Tokens, read_tokens, render, token_at, with_article
from textattack_probe.distractors.word_lists import ANSWERS, GENERAL, KINDS, NUMBER_WORDS, is_new
from textattack_probe.language.morphology import conjugate, zipf
from textattack_probe.language.profiles import word_set
from textattack_probe.language.senses import PERSON, senses
from textattack_probe.text.answers import Answers

_FIGURES, _WORDS = 40, 30
_LONGEST_GOLD, _AROUND = 300, 100  # characters
_PLACE_WORDS = word_set("to in at on near under inside outside along")
_NO_KINDS = word_set("name term word thing part example result aspect factor subject element way one")
_NAME_LINKS = word_set("of de la von van du al & 's")
_ITEMS = re.compile(r",? (?:and|or) |[,;] ")
# WordNet's files of people and groups, and of artifacts, the body, groups, places and natural objects.
_CATEGORIES = {"who": (PERSON, 14), "where": (6, 8, 14, 15, 17)}
_LABEL = re.compile(rf"(season|round|week|chapter|stage|phase|level|grade) (\d\d?|one|{'|'.join(NUMBER_WORDS)})")
_LISTED = {text: 3 <= place < 6 for listed in ANSWERS.values() for place, text in enumerate(listed)}


def is_alternative(text: str) -> bool:
    """Whether a fake answer is in the pool `alternative`. Its text alone decides, so that pools never overlap."""
    return _LISTED.get(text, zlib.crc32(text.encode()) % 3 == 0)


@dataclass
class Proposer:
    """One question's fake answers. `entity` asks the tagger for the true answer's class, which is slow."""

    question: str
    asked: Asked
    context: str
    gold: Answers
    entity: Callable[[], str]
    neighbours: Neighbours
    generator: random.Random

    def answers(self, kind: str, pool: str) -> list[FakeAnswer]:
        """The fake answers, nearest first. None is in the passage, or shares a word with a gold one if that can be."""
        proposed = {fake.text: fake for fake in reversed(self._proposed(kind))}.values()
        wanted = (True, False) if pool == "all" else (pool == "alternative",)
        pooled = (fake for fake in reversed(proposed) if is_alternative(fake.text) in wanted)
        new = [fake for fake in pooled if self._is_new(fake.text)]
        apart = [fake for fake in new if not self.gold.f1(fake.text)]
        kind = "place" if self.asked.word == "where" else kind
        return apart or new or fake_answers(kind, self.gold, self.context, pool, self.generator)

    def _is_new(self, text: str) -> bool:
        bare = re.sub(r"^(?:the|an?) ", "", text)
        return is_new(bare, f"{self.question} {self.context}") and not self.gold.occur_in(text)

    def _proposed(self, kind: str) -> list[FakeAnswer]:
        gold, form = str(self.gold)[:_LONGEST_GOLD], form_of(kind)
        if form is Form.DATE and gold.endswith(" ago"):
            amounts = (near_amount("duration", gold, self.question, self.generator) for _ in range(_FIGURES))
            return [FakeAnswer(f"{amount.removesuffix(' ago')} ago", Form.ADVERB) for amount in amounts if amount]
        if form is Form.DATE and not _LABEL.fullmatch(gold):
            dates = (near_date(kind, gold, self.context, self.generator) for _ in range(_FIGURES))
            preposition = {"date": "on", "weekday": "on", "years": "in" if " and " in gold else "from"}.get(kind, "in")
            return [FakeAnswer(date, form, preposition=preposition) for date in dates]
        if form is Form.MEASURE:
            amounts = (near_amount(kind, gold, self.question, self.generator) for _ in range(_FIGURES))
            return [FakeAnswer(amount, form) for amount in amounts if amount]
        if general := self._general(kind):
            return general
        if form is Form.ADVERB or kind in ("colour", "comparative", "superlative"):
            return []
        items = [fakes for item in _ITEMS.split(gold)[: self._items_wanted(gold)] if (fakes := self._like(item))]
        return [replace(fake, preposition=self._preposition) for fake in _joined(items)] if items else self._of_kind()

    def _items_wanted(self, gold: str) -> int:
        counted = next((n for n, word in ((2, "two"), (3, "three"), (4, "four")) if not is_new(word, self.question)), 0)
        items = _ITEMS.split(gold)
        is_a_list = " and " in gold and all(len(item.split()) < 5 for item in items)
        return counted or (2 if is_a_list else 1)

    def _general(self, kind: str) -> list[FakeAnswer]:
        """A reason, a means or a deed cannot be made from the true one a word at a time."""
        question, asked = self.question.lower(), self.asked
        is_long = len(self.gold.split()) > 3 and not self.gold.istitle()
        if re.search(r"\bwhat (?:can |will |would |has |had |else )?(?:happen|occur)", question):
            name, form = "event", Form.NOUN
        elif asked.word == "why" or (is_long and re.search(r"\b(?:reasons?|caused?|led to)\b", question)):
            name, form = "reason", Form.NOUN
        elif asked.word == "how" and kind != "adverb":
            name, form = "means", Form.NOUN
        elif kind == "verb" and (not asked.noun or len(self.gold.split()) > 1):
            is_purpose = self.gold.startswith("to ") or re.search(r"\b(?:purpose|goal|aim|role|function)\b", question)
            name, form = "purpose" if is_purpose else "deed", Form.VERB
        else:
            return []
        shuffled = self.generator.sample(GENERAL[name], len(GENERAL[name]))
        return [FakeAnswer(text, form, nearness=0.0) for text in shuffled]

    def _like(self, item: str) -> list[FakeAnswer]:
        tokens = read_tokens(item, self.context) if item.strip() else ()
        phrase = _first_phrase(tokens)
        if not phrase:
            return []
        if phrase[-1].is_name or (phrase[-1].text.isdigit() and len(phrase) > 1):
            return self._names(phrase, item)
        if label := _LABEL.fullmatch(item):
            numbers = (near_amount("count", label[2], "", self.generator) for _ in range(_FIGURES))
            return [FakeAnswer(f"{label[1]} {number}", Form.NOUN) for number in numbers]
        # `What kind of service?` is answered by `music` in `a music service`.
        asked = {singular(token.word) for token in self.asked.noun}
        if singular(phrase[-1].word) in asked and len(phrase) > 1:
            return self._modifiers(phrase[-2], phrase[-1].word)
        if phrase[-1].tag.startswith("AJ") and self.asked.word not in ("who", "where"):
            return self._modifiers(phrase[-1])
        nouns = [phrase[-1], *(token for token in tokens if token.is_noun and not token.is_name)]
        near = next(filter(None, (self.neighbours.nouns(token.word, self._kind) for token in nouns)), {})
        is_plural = singular(phrase[-1].word) != phrase[-1].word or phrase[-1].word == "people"
        if be := re.match(r"(?i)wh(?:at|o) (is|was|are|were) (?:the|an?) ", self.question):
            is_plural = be[1] in ("are", "were")
        keeps_determiner = tokens[0].tag == "DPS" or (tokens[0].word == "the" and len(tokens) == 2)
        return self._nouns(near, is_plural=is_plural, determiner=tokens[0].word if keeps_determiner else "")

    def _names(self, phrase: Tokens, item: str) -> list[FakeAnswer]:
        start = next((at for at, token in enumerate(phrase) if token.is_name), 0)
        name, entity = render(phrase[start:]).removesuffix("."), self.entity()
        if self.asked.word in ("who", "whose") and entity == "O":
            entity = "PER"
        takes_the = entity != "PER" and (item.lower().startswith("the ") or self._word_before == "the")
        near = self._names_near(name, entity)
        if self.asked.head in KINDS and entity == "MISC" and " " not in name and not name.endswith(("s", "m")):
            return [FakeAnswer(one, Form.ADJECTIVE) for one in near if " " not in one]
        is_plural = takes_the and name.endswith("s") and entity != "LOC"
        texts = (f"the {one}" if takes_the and takes_an_article(one) else one for one in near)
        return [FakeAnswer(text, Form.NAME, is_plural) for text in texts]

    def _modifiers(self, token: Token, head: str = "") -> list[FakeAnswer]:
        """An adjective can stand alone. A noun or a name keeps the noun that it describes."""
        if not token.is_noun:
            near = self.neighbours.adjectives(token.word)
            return [FakeAnswer(word, Form.ADJECTIVE, nearness=near[word]) for word in list(near)[:_WORDS]]
        is_plural = singular(head) != head
        others = self._names_near(token.text, self.entity()) if token.is_name else self.neighbours.nouns(token.word)
        texts = (f"{other} {head}" for other in list(others)[:_WORDS])
        if is_counted(head) and not is_plural:
            texts = (with_article(text) for text in texts)
        return [FakeAnswer(text, Form.NOUN, is_plural, nearness=0.0) for text in texts]

    def _names_near(self, name: str, entity: str) -> list[str]:
        names = Names(self.neighbours.vectors, f"{self.question} {self.context}", self.generator)
        return names.near(name, entity, self._kind)

    def _nouns(self, near: Near, *, is_plural: bool = False, determiner: str = "") -> list[FakeAnswer]:
        fakes = []
        for word in list(near)[:_WORDS]:
            if (wanted := _CATEGORIES.get(self.asked.word)) and senses(word)[0].category not in wanted:
                continue
            plural = is_plural and is_counted(word)
            text = conjugate(word, "NN2") if plural else word
            if determiner and is_counted(word):
                text = f"{determiner} {text}"
            elif self.asked.word == "who" and not is_counted(word):
                text = f"the {text}"
            elif is_counted(word) and not plural:
                text = with_article(text)
            fakes.append(FakeAnswer(text, Form.NOUN, plural, nearness=near[word]))
        return fakes

    def _of_kind(self) -> list[FakeAnswer]:
        """For an answer with no known noun: one of the kind asked for, or else near a noun of the passage."""
        if self.asked.word in ("who", "whose", "where") or (self.gold.istitle() and not self._kind):
            return []
        start = max(self.gold.starts[0], 0) if self.gold else 0
        around = read_tokens(self.context[max(start - _AROUND, 0) : start + _AROUND])[1:-1]
        nouns = [token.word for token in around if token.is_noun and not token.is_name]
        nouns.sort(key=lambda noun: zipf(noun, "en"))
        if self._kind:
            nouns.insert(0, self._kind)
        near = next(filter(None, (self.neighbours.nouns(noun, self._kind) for noun in nouns)), {})
        return self._nouns(near)

    @property
    def _kind(self) -> str:
        """The noun that names what is wanted: `lake` in `what kind of lake`, and in `What is the deepest lake?`"""
        nouns = [token.word for token in self.asked.noun if token.is_noun and not token.is_name]
        if self.asked.head and self.asked.head not in KINDS | _NO_KINDS:
            return singular(self.asked.head)
        if not nouns and (found := re.match(r"(?i)wh\w+ (?:is|was|are|were) (?:the name of )?(.*)", self.question)):
            nouns = [token.word for token in _first_phrase(read_tokens(found[1]))[-1:] if not token.is_name]
        return singular(nouns[-1]) if nouns and singular(nouns[-1]) not in KINDS | _NO_KINDS else ""

    @property
    def _word_before(self) -> str:
        start = self.gold.starts[0] if self.gold else 0
        return "".join(self.context[max(start - 20, 0) : max(start, 0)].lower().split()[-1:])

    @property
    def _preposition(self) -> str:
        words = ("".join(self.gold.lower().split()[:1]), self._word_before)
        return next((word for word in words if word in _PLACE_WORDS and self.asked.word == "where"), "")


def _first_phrase(tokens: Tokens) -> Tokens:
    """The first run of adjectives, nouns and names, up to its last noun. A name goes on over `of`."""
    run: list[Token] = []
    for at, token in enumerate(tokens):
        in_a_name = bool(run) and run[-1].is_name and token.word in _NAME_LINKS
        in_a_name &= token_at(tokens, at + 1).is_name
        is_numeral = bool(run) and run[-1].is_name and token.text.isdigit()
        if token.text[0].isalnum() and (token.is_noun or token.tag.startswith("AJ") or in_a_name or is_numeral):
            run.append(token)
        elif token.tag == "POS" or (token.word == "of" and run and run[-1].word in KINDS):
            run = []
        elif run:
            break
    nouns = [at for at, token in enumerate(run) if token.is_noun or token.text.isdigit()]
    only_word = [token for token in tokens if token.text.isalpha()] if len(tokens) == 1 else []
    return tuple(run[: nouns[-1] + 1] if nouns else run or only_word)


def _joined(items: list[list[FakeAnswer]]) -> list[FakeAnswer]:
    """Fake answers that list several things, such as `wood and clay`, for a true answer that does."""
    if len(items) == 1:
        return items[0]
    lists = []
    for parts in zip(*(fakes[at:] for at, fakes in enumerate(items)), strict=False):
        *others, last = (part.text for part in parts)
        if len({*others, last}) == len(parts):
            lists.append(replace(parts[0], text=f"{', '.join(others)} and {last}", plural=True))
    return lists
