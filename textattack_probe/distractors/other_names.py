"""Which names of a statement change, and into what."""

import re
from functools import cached_property
from statistics import mode

from textattack_probe.distractors.helpers import Draft
from textattack_probe.distractors.names import Names, changes_well, is_a_kind, takes_an_article
from textattack_probe.distractors.tokens import Token, Tokens, render
from textattack_probe.distractors.word_lists import NEAR
from textattack_probe.language.profiles import word_set

_SMALL_WORDS = word_set("a an the of in on to for and 's de la von van du al")
_RESERVED = 6  # of one name's replacements, which no other name may get


class Renamer(Draft):
    """Finds a statement's names, and others of the same kind."""

    @cached_property
    def _entities(self) -> dict[Tokens, str]:
        """Each name with its class."""
        asked = [token for token in self.words if token.start >= 0]
        if not any(map(_is_a_name, asked)):
            return {}
        spans = [(token.start, token.start + len(token.text)) for token in asked]
        kinds = dict(zip(asked, self.helpers.entities.kinds(self.question, spans), strict=True))
        return {name: mode(kinds[token] for token in name) for name in _names(self.words, kinds)}

    def other_names(self, *, last_resort: bool = False) -> dict[Tokens, list[str]]:
        """The names that are to change, each with its replacements. One that occurs twice stays one name."""
        kinds = self._entities
        own = [name for name in kinds if changes_well(_text(name), kinds[name])]
        has_figure = any(token.text[0].isdigit() for token in self.essential)
        if not has_figure and not any(name[0] in self.essential for name in own):
            titles = (name for name in kinds if kinds[name] != "O" or last_resort or name[0].text.isupper())
            own += sorted((name for name in titles if name not in own), key=lambda name: -len(_text(name)))[:1]
        finder = Names(self.helpers.vectors, f"{self.context} {render(self.words)}", self.generator)
        found: dict[str, list[str]] = {}
        for name in own:
            if _text(name) not in found:
                found[_text(name)] = finder.near(_text(name), kinds[name], describes=self._describes(name))
                finder.known += " ".join(["", *found[_text(name)][:_RESERVED]])
        return {name: found[_text(name)] for name in own if found[_text(name)]}

    def _describes(self, name: Tokens) -> bool:
        after = self.words[self.words.index(name[-1]) + 1 :][:1]
        return any(token.is_noun or token.tag.startswith("AJ") for token in after)

    def renamed(self, names: dict[Tokens, list[str]], turn: int) -> dict[int, str]:
        changes: dict[int, str] = {}
        for name, others in names.items():
            new, at = others[turn % len(others)], self.words.index(name[0])
            changes |= {token.start: "" for token in name} | {name[0].start: new}
            before = self.words[at - 1]
            loses_article = new in NEAR["planet"] or not (self._describes(name) or takes_an_article(new))
            if at and before.word == "the" and before.start >= 0 and loses_article:
                changes[before.start] = ""
        return changes


def _is_a_name(token: Token) -> bool:
    return token.start >= 0 and (token.is_name or bool(re.match(r"[a-z]+[A-Z]", token.text)))


def _names(words: Tokens, kinds: dict[Token, str]) -> list[Tokens]:
    """Runs of capitalised words. One goes on over small words that the tagger takes for a part of it, and over `of`
    after the kind of thing: `Crazy in Love`, `Treaty of Paris`.
    """
    names: list[Tokens] = []
    for at, token in enumerate(words):
        if not _is_a_name(token):
            continue
        last = words.index(names[-1][-1]) if names else -1
        between = words[last + 1 : at]
        is_of = [one.word for one in between] == ["of"] and between[0].start >= 0 and is_a_kind(words[last].text)
        if names and (is_of or all(one.word in _SMALL_WORDS and kinds.get(one, "O") != "O" for one in between)):
            names[-1] += words[last + 1 : at + 1]
        else:
            names.append((token,))
    return names


def _text(name: Tokens) -> str:
    return " ".join(token.text for token in name).replace(" 's", "'s")
