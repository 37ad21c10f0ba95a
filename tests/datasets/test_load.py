import json

import datasets
import openpyxl
import pandas as pd
import pytest

from textattack_probe import ProbeError, load_dataset

ROWS = [('Très "bien", café; ok', 1), ("N/A", 0), ("two\nlines", 1), ("007", 0)]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])
CSV = FRAME.to_csv(index=False)
CONTEXT = "Ada left in 1850. She came back in 1850."


def rows_of(source, **options):
    return [(*texts.values(), label) for texts, label in load_dataset(source, **options)[:]]


SAVED = {
    "plain": CSV,
    "semicolons": FRAME.to_csv(index=False, sep=";"),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "pipes": FRAME.to_csv(index=False, sep="|"),
    "declared separator": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "windows line ends": FRAME.to_csv(index=False, lineterminator="\r\n"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "windows-1252": CSV.encode("cp1252"),
    "title rows": "Reviews, exported in May\n\n" + CSV,
    "empty rows": CSV.replace("N/A,0\n", "N/A,0\n,\n\n"),
    "index column": FRAME.to_csv(),
    "other names": CSV.replace("text,label", "Review Text,SENTIMENT"),
    "unknown names": CSV.replace("text,label", "kommentar,urteil"),
    "columns swapped": FRAME[["label", "text"]].to_csv(index=False),
    "labels as 1.0": FRAME.astype({"label": float}).to_csv(index=False),
    "labels as numpy writes them": FRAME.astype({"label": float}).to_csv(index=False, float_format="%.18e"),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json records": FRAME.to_json(orient="records", indent=2),
    "json wrapped": FRAME.to_json(orient="table"),
    "json columns": FRAME.to_json(),
    "json split": FRAME.to_json(orient="split"),
    "json by index": FRAME.to_json(orient="index"),
    "json lists": json.dumps(FRAME.to_dict("list")),
    "parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(file, way):
    assert rows_of(file(SAVED[way])) == ROWS


def test_a_workbook_with_a_title_and_a_notes_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("May")
    for row in [["Reviews"], [], [None, "Text", "Label"], *([None, *row] for row in ROWS)]:
        sheet.append(row)
    book.save(path := tmp_path / "data.xlsx")
    assert rows_of(path) == ROWS
    book.copy_worksheet(sheet).title = "June"
    book.save(path)
    with pytest.raises(ProbeError, match=r"'May', 'June'.*--sheet"):
        load_dataset(path)
    assert rows_of(path, sheet="June") == ROWS


def test_a_hub_style_data_set_keeps_its_class_names(tmp_path):
    features = datasets.Features({"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["pos", "neg"])})
    splits = {"validation": FRAME, "test": FRAME.assign(label=-1)}
    datasets.DatasetDict({k: datasets.Dataset.from_pandas(v, features) for k, v in splits.items()}).save_to_disk(
        tmp_path
    )
    assert rows_of(tmp_path) == ROWS
    assert rows_of(tmp_path, labels=["NEGATIVE", "POSITIVE"]) == [(text, 1 - label) for text, label in ROWS]
    assert load_dataset(tmp_path)[0][1].class_in(["LABEL_0", "LABEL_1"]) == 1
    with pytest.raises(ProbeError, match="labels are hidden"):
        load_dataset(tmp_path, split="test")


def test_a_hub_name_with_a_subset_is_passed_on(monkeypatch):
    splits = {("org/set", "part"): {"train": None, "validation": datasets.Dataset.from_pandas(FRAME)}}
    monkeypatch.setattr(datasets, "load_dataset", lambda *name: splits[name])
    assert rows_of("org/set:part") == ROWS


def test_stray_quotes_in_a_tsv_are_text(file):
    rows = [('"Up" is fine', 1), ('" open', 0), ('shut "', 1)]
    for kept in (rows, rows[1:]):
        assert rows_of(file("sentence\tlabel\n" + "".join(f"{t}\t{n}\n" for t, n in kept), "a.tsv")) == kept


def test_named_labels_match_the_model_s_or_list_both_sets(file):
    path = file("\ufefftext,label\ngood,POS\nbad,neg\n")
    assert rows_of(path, labels=["POSITIVE", "NEGATIVE"]) == [("good", 0), ("bad", 1)]
    with pytest.raises(ProbeError, match=r"\('POS', 'neg'\).*\('ham', 'spam'\)"):
        load_dataset(path, labels=["ham", "spam"])


def test_a_pair_comes_in_the_model_s_order(file):
    dataset = load_dataset(file("Hypothesis,Premise,label\nh,p,0\n"))
    assert list(dataset[0][0].items()) == [("premise", "p"), ("hypothesis", "h")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no examples"),
        ("text,label\n", "holds no examples"),
        ("so so film,neutral\ngood film,pos\nbad film,neg\nfine film,pos\n", "line 1: cannot tell.*--no-header"),
        ("title,summary,label\nA b,C d,1\n", "choices are: 'title', 'summary'.*--text-column"),
        ("text,class,target\nA b,1,0\n", "choices are: 'class', 'target'.*--label-column"),
        ("text,label\ngood,1\nbad,\n", "line 3: the label in 'label' is empty"),
        ("text,label\n,1\n,0\n", "every text in 'text' is empty"),
        ('{"question": "Q", "context": "a", "answers": {"text": "a", "answer_start": Infinity}}', "gold answers must"),
        ("text,label\ngood,0.7\n", "is a score"),
        ("text,label\ngood, very good,1\n", "line 2: 3 cells under a header of 2"),
        ('text,label\n"good,1\nbad,0\n', "line 2: a quotation mark"),
        ("text,text,label\na,b,1\n", "2 columns are named 'text'"),
        ("text,label\n" + "a" * 100_001 + ",1\n", "100,001 characters. The limit is 100,000"),
        ('{"text": "a", "label": 1}\n{"text": "b",\n', "line 3: this is not valid JSON"),
        ('{"text": "a", "label": 1}\n{"label": 0}\n', "line 2: there is no 'text'"),
        ('{"text": "a", "label": 1, "label": 0}', "'label' occurs twice"),
        ('{"text": "\\ud83d", "label": 1}', "half of a character"),
        ('{"text": ' + "[" * 100_000, "more than 64 levels"),
        ("text,label\nочень хорошо,1\n".encode("cp1251"), "is not UTF-8.*--encoding"),
        (b"PK\x03\x04 torn", "not an Excel workbook"),
        (b"PAR1 torn", "not a Parquet file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_files_name_the_cause(file, content, message):
    with pytest.raises(ProbeError, match=message):
        load_dataset(file(content))


def test_options_settle_what_is_ambiguous(file):
    path = file("title,summary,class,target\nя,C d,1,0\n".encode("cp1251"))
    assert rows_of(path, text_columns=["Summary", "title"], label_column="target", encoding="cp1251") == [
        ("C d", "я", 0)
    ]


def squad(*questions):
    return json.dumps({"data": [{"title": "Ada", "paragraphs": [{"context": CONTEXT, "qas": list(questions)}]}]})


@pytest.mark.parametrize(
    "content",
    [
        squad({"id": "q1", "question": "When?", "answers": [{"text": "1850", "answer_start": 35}]}),
        json.dumps(
            {"id": "q1", "context": CONTEXT, "question": "When?", "answers": {"text": ["1850"], "answer_start": [35]}}
        ),
        f"ID,Passage,Question,Answer,answer_start\nq1,{CONTEXT},When?,1850,35\n",
    ],
)
def test_questions_in_three_shapes(file, content):
    (example,) = load_dataset(file(content)).examples
    assert (example.id, example.texts) == ("q1", ("When?", CONTEXT))
    assert example.truth.as_dict() == {"text": ["1850"], "answer_start": [35]}


def test_an_unanswerable_question_ignores_its_plausible_answers(file):
    question = {
        "id": "q",
        "question": "Who?",
        "answers": [],
        "is_impossible": True,
        "plausible_answers": [{"text": "Ada"}],
    }
    assert load_dataset(file(squad(question))).examples[0].truth.texts == ()


def test_a_gold_answer_outside_its_context_names_the_id(file):
    with pytest.raises(ProbeError, match="Question q9: the gold answer '1851' is not in its context"):
        load_dataset(file(squad({"id": "q9", "question": "When?", "answers": [{"text": "1851", "answer_start": 12}]})))


def test_the_bundled_samples():
    assert (len(load_dataset("sample-reviews")), len(load_dataset("sample-questions"))) == (40, 30)


@pytest.mark.parametrize("part", ["split", "sheet"])
def test_choosing_a_part_of_a_source_that_has_none_is_warned_of(file, tmp_path, notices, part):
    datasets.Dataset.from_pandas(FRAME).save_to_disk(tmp_path / "saved")
    for source in (file(CSV), tmp_path / "saved"):
        assert rows_of(source) == ROWS
        assert not notices
        assert rows_of(source, **{part: "test"}) == ROWS
        assert notices.pop() == f"{source} has no {part}s, so the {part} 'test' is ignored and leaves no row out."
