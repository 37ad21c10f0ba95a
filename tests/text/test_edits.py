import pytest
from hypothesis import given
from hypothesis import strategies as st

from textattack_probe.text.attacked import apply_edit, columns_of, new_text, whole_words
from textattack_probe.text.changes import find_changes, word_edits
from textattack_probe.text.spans import Edit, graphemes

PIECES = [
    "great",
    "in",
    "I",
    " ",
    "  ",
    "\n",
    "don’t",
    "U.S.",
    "1,000",
    "cafe\u0301",
    "İ",
    "很好",
    "अच्छी",
    "👍🏽",
    "<SPLIT>",
    "'",
    "-",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def words_of(text):
    return [span.read({"text": text}) for span in whole_words(new_text({"text": text})).values()]


def replace(text, index, word):
    return apply_edit(text, whole_words(text)[index].replace(word))


def test_only_the_chosen_word_changes():
    assert replace(new_text({"text": "restrained in others"}), 1, "by").text == "restrained by others"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("can't well-trodden 'CCC' don’t U.S. 1,000", ["can't", "well-trodden", "CCC", "don’t", "U.S", "1,000"]),
        ("Grüße Gru\u0308ße cafe\u0301 İstanbul", ["Grüße", "Gru\u0308ße", "cafe\u0301", "İstanbul"]),
        ("यह अच्छी है", ["यह", "अच्छी", "है"]),
        ("👍🏽 great", ["great"]),
        ("a <SPLIT> b", ["a", "SPLIT", "b"]),
        ("", []),
    ],
)
def test_words_are_whole(text, words):
    assert words_of(text) == words


def test_chinese_words_cover_the_text():
    assert "".join(words_of("这部电影很好")) == "这部电影很好"


def test_a_second_edit_follows_its_word():
    first = replace(new_text({"text": "a bad long movie"}), 1, "not so good")
    assert first.attack_attrs["original_index_map"].tolist() == [0, 1, 4, 5]
    second = replace(first, first.attack_attrs["original_index_map"][3], "film")
    assert second.text == "a not so good long film"
    assert second.attack_attrs["modified_indices"] == {1, 2, 3, 5}
    assert second.attack_attrs["newly_modified_indices"] == {5}


def test_two_deletions_keep_the_map_right():
    text = replace(replace(new_text({"text": "one two three four"}), 1, ""), 1, "")
    assert text.attack_attrs["original_index_map"].tolist() == [0, -1, -1, 1]


def test_columns_stay_apart():
    text = new_text({"premise": "It rains", "middle": "", "hypothesis": "I am wet"})
    assert columns_of(replace(text, 2, "We")) == {"premise": "It rains", "middle": "", "hypothesis": "We am wet"}


@given(texts, texts, texts, st.data())
def test_an_edit_changes_nothing_outside_its_span(first, second, replacement, data):
    columns = {"a": first + " word", "b": second}
    text = new_text(columns)
    index, span = data.draw(st.sampled_from(sorted(whole_words(text).items())))
    edited, old = replace(text, index, replacement), columns[span.column]
    assert columns_of(edited) == {**columns, span.column: old[: span.start] + replacement + old[span.end :]}
    for before, after in enumerate(edited.attack_attrs["original_index_map"]):
        if after >= 0 and after not in edited.attack_attrs["modified_indices"]:
            assert edited.words[after] == text.words[before]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_no_word_ends_inside_a_grapheme(text):
    for span in whole_words(new_text({"text": text})).values():
        assert graphemes(text[: span.end]) + graphemes(text[span.end :]) == graphemes(text)


@given(texts, texts)
def test_the_changes_rebuild_the_new_text(old, new):
    columns = {"text": old}
    for change in reversed(find_changes(columns, {"text": new})):
        columns = Edit("text", change.old_span.start, change.old_span.end, change.new).apply(columns)
    assert columns == {"text": new}


def test_changes_are_whole_words_and_an_added_word_counts_once():
    old, new = {"text": "a great, long film"}, {"text": "a graet, long flim"}
    assert [(change.old, change.new) for change in find_changes(old, new)] == [("great", "graet"), ("film", "flim")]
    assert word_edits(old, {"text": "not a great, long film"}) == 1
