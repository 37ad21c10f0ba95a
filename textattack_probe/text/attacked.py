"""The one module that builds `AttackedText`. TextAttack's own editing methods lose track of offsets."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from textattack.shared import AttackedText

from textattack_probe.text.changes import find_changes
from textattack_probe.text.passages import addition, question_and_context
from textattack_probe.text.spans import Edit, Span, join_fragments, locate


class SpanText(AttackedText):
    """An `AttackedText` that compares words by alignment, where the stock one compares them by position."""

    def all_words_diff(self, other_attacked_text: AttackedText) -> set[int]:
        """One index for each word that was replaced, added or removed."""
        steps = Levenshtein.editops(self.words, other_attacked_text.words)
        indices = {step.dest_pos for step in steps if step.tag != "delete"}
        removed = sum(step.tag == "delete" for step in steps)
        return indices | set(range(other_attacked_text.num_words, other_attacked_text.num_words + removed))

    def free_memory(self) -> None:
        # The stock method recurses once for every edit made, which a long text can take past Python's limit.
        self.attack_attrs.pop("previous_attacked_text", None)
        super().free_memory()


def new_text(columns: Mapping[str, str], attributes: Mapping[str, object] | None = None) -> SpanText:
    return SpanText(OrderedDict(columns), dict(attributes or {}))


def columns_of(text: AttackedText) -> Mapping[str, str]:
    columns: Mapping[str, str] = text._text_input
    return columns


def whole_words(text: AttackedText) -> dict[int, Span]:
    """The words that can be edited, by their index in `text.words`."""
    return _layout(text)[1]


def free_columns(text: AttackedText, indices: Iterable[int]) -> list[str]:
    """Return the columns that have a word in `indices`, which may change. In a text without words, all may."""
    words = whole_words(text)
    free = {words[index].column for index in indices if index in words}
    return [column for column in columns_of(text) if column in free or not words]


def regions(text: AttackedText) -> dict[int, Span]:
    """Each word with all that follows it up to the next. A column's first word also has what comes before it."""
    words, found = list(whole_words(text).items()), {}
    for place, (index, word) in enumerate(words):
        first = not place or words[place - 1][1].column != word.column
        last = place + 1 == len(words) or words[place + 1][1].column != word.column
        end = len(columns_of(text)[word.column]) if last else words[place + 1][1].start
        found[index] = Span(word.column, 0 if first else word.start, end)
    return found


def _layout(text: AttackedText) -> tuple[list[Span], dict[int, Span]]:
    # Kept on the object and not in attack_attrs, whose length is part of TextAttack's equality.
    layout: tuple[list[Span], dict[int, Span]] | None = getattr(text, "_probe_layout", None)
    if layout is None:
        fragments = locate(columns_of(text), text.words)
        text._probe_layout = layout = (fragments, join_fragments(columns_of(text), fragments))
    return layout


def apply_edit(text: AttackedText, edit: Edit) -> SpanText:
    """The edited text, with the bookkeeping that stock constraints and searches read."""
    edited = new_text(edit.apply(columns_of(text)))
    before, after = _untouched_words(text, edited, edit)
    old_end, new_end = text.num_words - after, edited.num_words - after

    def moved(index: int) -> int:
        if index >= old_end:
            return int(index + new_end - old_end)
        return index if index < new_end else -1

    new_words = set(range(before, new_end))
    attributes = text.attack_attrs
    edited.attack_attrs.update(
        original_index_map=np.array([moved(i) for i in attributes["original_index_map"].tolist()], dtype=int),
        modified_indices=({moved(i) for i in attributes["modified_indices"]} - {-1}) | new_words,
        newly_modified_indices=new_words,
        previous_attacked_text=text,
    )
    if "label_names" in attributes:
        edited.attack_attrs["label_names"] = attributes["label_names"]
    return edited


def append_to_passage(text: AttackedText, words: Sequence[str]) -> SpanText:
    column = question_and_context(columns_of(text))[1]
    end = len(context := columns_of(text)[column])
    return apply_edit(text, Edit(column, end, end, addition(context, end, " ".join(words))))


def undo(text: AttackedText, original: AttackedText, word: Span) -> AttackedText:
    """`text` with one word of `original` as it was, and free to be edited again."""
    for change in find_changes(columns_of(original), columns_of(text)):
        if change.old_span == word:
            restored = apply_edit(text, change.new_span.replace(change.old))
            restored.attack_attrs["modified_indices"] -= restored.attack_attrs["newly_modified_indices"]
            return restored
    return text


def _untouched_words(old: AttackedText, new: AttackedText, edit: Edit) -> tuple[int, int]:
    """How many words at the start and at the end the edit left alone."""
    order = {column: rank for rank, column in enumerate(columns_of(old))}
    start, end = (order[edit.column], edit.start), (order[edit.column], edit.end)
    fragments = _layout(old)[0]
    before = sum((order[span.column], span.end) <= start for span in fragments)
    after = sum((order[span.column], span.start) >= end for span in fragments)
    # An edit can still join or split the words beside it.
    old_words, new_words = old.words, new.words
    while old_words[:before] != new_words[:before]:
        before -= 1
    after = min(after, len(new_words) - before)
    while after and old_words[-after:] != new_words[-after:]:
        after -= 1
    return before, after
