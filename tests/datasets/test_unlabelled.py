import pandas
import pytest

from tests.datasets.reading import read_rows
from textattack_probe import ProbeError, load_dataset

TEXTS = ["fine; really, fine", 'he said "no', "a third; one"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", "\n".join(TEXTS)),
        ("windows.txt", "\ufeff" + "\r\n\r\n".join(TEXTS) + "\r\n"),
        ("column.csv", 'text\n"fine; really, fine"\n"he said ""no"\na third; one\n'),
        ("table.csv", 'id,text\n1,"fine; really, fine"\n2,"he said ""no"\n3,a third; one\n'),
        ("rows.jsonl", '{"text": "fine; really, fine"}\n{"text": "he said \\"no"}\n{"text": "a third; one"}\n'),
    ],
)
def test_texts_without_labels(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    dataset = read_rows(path, unlabelled=None)
    assert ([example.texts[0] for example in dataset.examples], dataset.labelled) == (TEXTS, False)


def test_a_label_column_under_an_unknown_name_is_not_silently_dropped():
    frame = pandas.DataFrame({"text": ["a fine film", "a dull film"], "gold_mood": [1, 0], "stars": [5, 1]})
    with pytest.raises(ProbeError, match="--label-column"):
        read_rows(frame, unlabelled=None)
    assert not read_rows(frame, unlabelled=True).labelled


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pandas.DataFrame({"text": ["a", "b"], "label": [1, None]}), "row 1: the label"),
        ([("a", 1), 7], "row 1: '7' is not an example"),
        ({"text": ["a"]}, "must be a path"),
    ],
)
def test_bad_rows_in_memory_are_named(data, message):
    with pytest.raises(ProbeError, match=message):
        load_dataset(data)
