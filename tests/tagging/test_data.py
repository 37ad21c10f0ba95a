import json

import pytest

from textattack_probe import ProbeError, load_dataset

TEXT = "Ada Byron left Bath"
SPANS = [{"start": 0, "end": 9, "label": "PER"}, {"start": 15, "end": 19, "label": "LOC"}]


def read(tmp_path, name, content, **options):
    (path := tmp_path / name).write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
    return [example.truth.as_dict() for example in load_dataset(path, **options).examples]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Ada\tB-PER\nByron\tI-PER\nleft\tO\nBath\tB-LOC\n\t\n"),
        ("a.txt", "-DOCSTART- -X- -X- O\n\nAda N B-NP I-PER\nByron N I-NP I-PER\nleft V B-VP O\nBath N B-NP I-LOC"),
        ("a.tsv", "# text = x\n1\tAda\tB-PER\tO\n2\tByron\tE-PER\tO\n3\tleft\tO\tO\n4\tBath\tS-LOC\tO\n"),
        ("a.conll", "Ada PER\r\nByron PER\r\nleft O\r\nBath LOC\r\n"),
        ("a.jsonl", [{"text": TEXT, "spans": SPANS}]),
        ("a.jsonl", [{"text": TEXT, "label": [[0, 10, "PER"], [15, 19, "LOC"]]}]),
        ("a.jsonl", [{"tokens": TEXT.split(), "ner_tags": ["B-PER", "I-PER", "O", "B-LOC"]}]),
        ("a.jsonl", [{"text": TEXT, "spans": SPANS, "answer": "accept"}, {"text": "Bath", "answer": "ignore"}]),
    ],
)
def test_every_form_gives_the_same_row(tmp_path, name, content):
    assert read(tmp_path, name, content) == [{"text": TEXT, "spans": SPANS}]


def test_a_hash_can_be_a_token_and_two_entities_can_touch(tmp_path):
    (row,) = read(tmp_path, "a.conll", "#\tO\nAda\tB-PER\nBo\tB-PER\n")
    assert (row["text"], [span["start"] for span in row["spans"]]) == ("# Ada Bo", [2, 6])


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([{"start": 0, "end": 40, "label": "PER"}], "does not lie in its text"),
        ([{"start": 0, "end": 2, "label": "PER", "text": "Ada"}], "holds 'Ad', and says 'Ada'"),
        ([{"start": 3, "end": 4, "label": "PER"}], "holds no text"),
        ([{"start": 0, "end": 3}], "is not a span"),
        (None, "give \\[\\]"),
    ],
)
def test_a_bad_span_is_refused_with_its_row(tmp_path, spans, message):
    with pytest.raises(ProbeError, match=f"line 2: .*{message}"):
        read(tmp_path, "a.jsonl", [{"text": TEXT, "spans": SPANS}, {"text": TEXT, "spans": spans}])


def test_a_token_without_its_tag_is_refused_with_its_line(tmp_path):
    with pytest.raises(ProbeError, match="line 3: 'left' is not a token with its tag"):
        read(tmp_path, "a.conll", "Ada B-PER\nByron I-PER\nleft\nBath B-LOC\nnow O\n")


def test_spans_beside_a_class_are_a_classifier_s():
    assert load_dataset([{"text": TEXT, "label": label, "spans": SPANS} for label in "ab"]).task == "classification"


def test_offsets_that_cut_a_word_get_a_warning_with_their_row(tmp_path, notices):
    inclusive = [{"start": "0", "end": "8", "label": "PER"}]
    read(tmp_path, "a.jsonl", [{"text": TEXT, "spans": SPANS}, {"text": TEXT, "spans": inclusive}])
    assert ["line 2: A span starts or ends inside a word" in text for text in notices] == [True]


def test_tokens_in_a_spreadsheet_are_not_taken_for_a_classifier_s_texts(tmp_path):
    with pytest.raises(ProbeError, match="has a tag in each row"):
        read(tmp_path, "a.csv", "word,label\nAda,B-PER\nleft,O\nBath,B-LOC\n")
