"""Sentences before and after an untouched text."""

from collections.abc import Collection


def count_words(text: str) -> int:
    """What stands between spaces and has a letter or a digit."""
    return sum(any(map(str.isalnum, token)) for token in text.split())


def words_of_padding(old: str, new: str, sentences: Collection[str]) -> int | None:
    """The words that `new` has around `old`, or None if it is not `old` with some of the sentences around it."""
    start = new.find(old)
    while start >= 0:
        before, after = new[:start], new[start + len(old) :]
        is_set_apart = not after or after.startswith(" ")
        if is_set_apart and _is_made_of(before, sentences) and _is_made_of(after and f"{after[1:]} ", sentences):
            return count_words(before) + count_words(after)
        start = new.find(old, start + 1)
    return None


def _is_made_of(text: str, sentences: Collection[str]) -> bool:
    """Whether the text consists of these sentences, each with a space after it."""
    reached = {0}
    for start in range(len(text)):
        if start in reached:
            reached.update(start + len(one) + 1 for one in sentences if text.startswith(f"{one} ", start))
    return len(text) in reached
