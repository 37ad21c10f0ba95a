"""Other names of the same kind: a river for a river, a person for a person."""

import random
import re
from collections.abc import Iterator
from itertools import islice

from textattack_probe.distractors.word_lists import INVENTED, NEAR, PARTS, is_new
from textattack_probe.language.morphology import lemmas
from textattack_probe.language.profanity import profanity_in
from textattack_probe.language.profiles import word_set
from textattack_probe.language.senses import PERSON, Sense, senses
from textattack_probe.models.word_vectors import WordVectors

_MOST = 24
_NEAREST = 16
_FEWEST_OF_A_KIND = 4
_PLACES = (6, 15, 17)  # WordNet's files of artifacts, places and natural objects
_SUFFIX = re.compile(r"[IVX]+|\d+|Jr\.?")
_ADJECTIVE = re.compile(r".*(?:an|ese|ish|ic|ist|ot|ol)")
# These name the same places or people as others in their lists, and so replace nothing.
_VAGUE = word_set("America American Britain British England English US U.S. USA UK Islamic Europe European")


def changes_well(name: str, entity: str) -> bool:
    """Whether a name can be replaced well. A title cannot, nor a name of ordinary words such as `Supreme Court`."""
    if _listed_with(name) or entity == "PER" or (_ADJECTIVE.fullmatch(name) and " " not in name and entity == "MISC"):
        return True
    return entity in ("LOC", "ORG") and not all(lemmas(word) or word == "of" for word in name.split())


class Names:
    """Finds names of the same kind as another. `known` is a text whose names must not be used."""

    def __init__(self, vectors: WordVectors, known: str, generator: random.Random) -> None:
        self.vectors, self.known, self.generator = vectors, known, generator

    def near(self, name: str, entity: str, kind: str = "", *, describes: bool = False) -> list[str]:
        """Names to put in this one's place. `entity` is the tagger's class, and `kind` a noun that names what is
        wanted, such as `lake`. A name `describes` a noun that follows it.
        """
        real = _listed_with(name) or self._real(name, entity, kind)
        if describes and name in NEAR["country-with-the"]:  # `U.S. prices`
            real = _listed_with("French")
        if not real and describes and entity == "MISC" and " " not in name:
            real = INVENTED["MISC"]
        real = [one for one in real if self._is_new(one, name)][:_NEAREST]
        self.generator.shuffle(real)
        made_up = (one for one in islice(self._made_up(name, entity, kind), 2 * _MOST) if self._is_new(one, name))
        return list(dict.fromkeys([*real, *made_up]))[:_MOST]

    def _is_new(self, new: str, old: str) -> bool:
        own = [word for word in new.split() if word not in old.split() and not lemmas(word)]
        is_unknown = all(is_new(words, self.known) for words in (new, *own))
        return new != old and is_unknown and not profanity_in(new, "en")

    def _real(self, name: str, entity: str, kind: str) -> list[str]:
        """Real names of the same kind, but never of people, of whom a false statement could be taken for a true one."""
        wanted = [sense for sense in senses(kind, most=2) if sense.category != PERSON]
        own = [sense for sense in senses(name) if not (sense.category == PERSON and sense.is_instance)]
        fitting = [sense for sense in own if set(wanted) & sense.above()]
        if not fitting and entity != "PER":
            fitting = [sense for sense in own if entity == "ORG" or (entity == "LOC") == (sense.category in _PLACES)]
        groups = [fitting[0].sisters()] if fitting else []
        groups += [list(sense.below(3)) for sense in wanted if entity in ("LOC", "MISC")]
        for group in groups:
            names = _names_of(group)
            alike = [one for one in names if _shape(one) == _shape(name)]
            if len(names := alike if fitting and entity == "LOC" else names) >= _FEWEST_OF_A_KIND:
                return [one for one, _ in self.vectors.nearest(name, tuple(names), 2 * _NEAREST)]
        return []

    def _made_up(self, name: str, entity: str, kind: str) -> Iterator[str]:
        before, middle, after = _split(name, entity, kind)
        is_whole = not before and all(map(_SUFFIX.fullmatch, after))
        while True:
            yield " ".join([*before, self._in_place_of(middle, entity, is_whole=is_whole), *after])

    def _in_place_of(self, words: list[str], entity: str, *, is_whole: bool) -> str:
        text, choose = " ".join(words), self.generator.choice
        if listed := _listed_with(text):
            return choose(listed)
        if text.isupper() and len(text) > 1 and entity != "LOC":
            return "".join(self.generator.sample("BCDGHLMNPRSTV", 3))
        if entity == "PER":
            given, surname = choose(PARTS["given"]), choose(PARTS["surname"])
            return f"{given} {surname}" if len(words) > 1 else surname
        if is_whole and entity == "MISC" and re.search(r"[^aisu]s$", text) and len(words) == 1:
            return choose(INVENTED["plural"])
        if is_whole and entity == "MISC" and len(words) == 1 and _ADJECTIVE.fullmatch(text):
            return choose(INVENTED["MISC"])
        if is_whole and entity == "ORG":
            return choose(PARTS["surname"])
        if is_whole and entity != "LOC":
            return f"{choose(PARTS['title_start'])} {choose(PARTS['title_end'])}"
        return choose(PARTS["place_start"]) + choose(PARTS["place_end"])


def takes_an_article(name: str) -> bool:
    """Whether a name can take `the`, where the name that it replaces did."""
    words = name.split()
    is_a_feature = any(sense.category == 17 for sense in senses(name))  # a river, a sea
    is_plural = name.endswith("s") and not name.endswith(("us", "ss", "is"))
    return is_a_feature or is_plural or name.isupper() or any(is_a_kind(word) or lemmas(word) for word in words)


def _split(name: str, entity: str, kind: str) -> tuple[list[str], list[str], list[str]]:
    """The words that say only what kind of thing it is, on either side of those that name it."""
    words = name.split()
    end = len(words) - 1 if len(words) > 1 and _SUFFIX.fullmatch(words[-1]) else len(words)
    if "of" in words[1 : end - 1] and is_a_kind(words[words.index("of") - 1]):
        start = words.index("of") + 1
        return words[start - 2 : start], words[start:], []
    if entity != "PER" and words[end - 1].lower() in (*PARTS["kind_after"], kind):
        return [], words[: end - 1], words[end - 1 :]
    if end > 1 and words[0] in PARTS["kind_before"]:
        return words[:1], words[1:end], words[end:]
    if end > 1 and entity == "ORG" and set(lemmas(words[end - 1])) - {"VERB"} == {"NOUN"}:
        return [], words[: end - 1], words[end - 1 :]
    return [], words[:end], words[end:]


def is_a_kind(word: str) -> bool:
    return word in PARTS["kind_before"] or word.lower() in PARTS["kind_after"]


def _shape(name: str) -> tuple[bool, bool]:
    """Names of one shape take the same article, and fit before the same nouns."""
    words = name.split()
    return any(word.islower() for word in words), any(map(is_a_kind, words)) and len(words) > 1


def _names_of(group: list[Sense]) -> list[str]:
    names = (word for sense in group for word in sense.usual_words[:1] if word[0].isupper() and word not in _VAGUE)
    return [name for name in dict.fromkeys(names) if name.split()[-1].istitle() and not lemmas(name)]


def _listed_with(name: str) -> list[str]:
    listed = next((names for names in NEAR.values() if name in names), [])
    return [one for one in listed if one not in _VAGUE and not one.startswith("United")]
