"""Whether a swap of one English word leaves the grammar, the names and the fixed phrases as they were.

`left` and `right` are the few words around it.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from textattack_probe.language.morphology import article_for, inflect, lemmas, zipf
from textattack_probe.language.phrases import phrase_around
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.language.senses import senses
from textattack_probe.language.synonyms import synonyms
from textattack_probe.language.tagger import HantaTagger, coarse, tags_in_context, tokenize
from textattack_probe.runtime.casing import match_case

CONTEXT_WORDS = 5
_OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")
_PLAIN_FORMS = ("NN1", "AJ0", "AV0", "VVB", "VVI")
_RAREST = 3.0


def keeps_grammar(left: str, old: str, new: str, right: str) -> bool:
    """The new word has the old one's part of speech and article, and neither is a name or part of a fixed phrase."""
    before, after = tokenize(left), tokenize(right)
    previous = "".join(before[-1:]).lower()
    if _is_a_name(before, old, after) or (previous in ("a", "an") and previous != article_for(new)):
        return False
    if any(phrase_around([*before, word, *after], len(before)) for word in (old, new)):
        return False
    was, now = (list(map(coarse, tags_in_context(HantaTagger(), left, word, right))) for word in (old, new))
    # The tagger gives a word the class that its place calls for, so `scary` would pass for a noun.
    return was == now and (was[0] not in _OPEN_CLASSES or not lemmas(new) or was[0] in lemmas(new))


@lru_cache(maxsize=4096)
def synonyms_in_place(
    left: str, old: str, right: str, source: Callable[[str, str], Sequence[str]] = synonyms
) -> tuple[str, ...]:
    """A word's synonyms, in its number, tense and letter case. They have yet to pass `keeps_grammar`.

    `source` gives dictionary forms for a word and its part of speech.
    """
    word, tag = old.lower(), tags_in_context(HantaTagger(), left, old, right)[0]
    if (kind := coarse(tag)) not in _OPEN_CLASSES or kind not in lemmas(word) or ENGLISH.is_stop_word(word):
        return ()
    plain = (other for other in source(word, kind) if lemmas(other).get(kind, ("",))[0] == other)
    formed = dict.fromkeys(filter(None, (_in_the_form_of(word, other, tag) for other in plain)))
    common = (new for new in formed if zipf(new, "en") >= _RAREST and new != word and not ENGLISH.is_stop_word(new))
    return tuple(match_case(new, old) for new in common)


def _is_a_name(before: list[str], word: str, after: list[str]) -> bool:
    """Whether a word is a name, by its capital inside a sentence. Without one, a word that can be a name counts as
    one if the dictionary lacks it or the word beside it.
    """
    follows_a_title = len(before) > 1 and before[-2].istitle() and len(before[-2]) < 4  # `Mrs.`
    starts_sentence = not before or (before[-1] in '.!?:"“' and not follows_a_title)
    if word.istitle() and (not starts_sentence or any(one.istitle() for one in after[:1])):
        return True
    words = [one.lower() for one in (*before[-1:], word, *after[:1]) if one.isalpha()]
    has_unknown = any(not lemmas(one) and not ENGLISH.is_stop_word(one) for one in words)
    return has_unknown and (bool(senses(word.title())) or HantaTagger().tag([word.title()]) == ["NP0"])


def _in_the_form_of(old: str, new: str, tag: str) -> str | None:
    """The new word in the old one's form, or None if it has none or the old spelling does not bear the tag out."""
    is_plain = old in lemmas(old).get(coarse(tag), ())
    if tag in _PLAIN_FORMS:
        return new if is_plain else None
    formed = inflect(new, tag)
    return formed if formed != new and not is_plain else None
