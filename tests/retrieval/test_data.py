import json
import pickle

import pytest

from tests.retrieval.toys import PASSAGES, ROWS
from textattack_probe import ProbeError, load_dataset


def read(data, **options):
    dataset = load_dataset(data, task="retrieval", **options)
    return {one.texts[0]: list(one.truth.ids) for one in dataset.examples}, dataset.beside.corpus


@pytest.fixture
def beir(tmp_path):
    corpus = [{"_id": "1", "title": "Mills", "text": "A mill."}, {"_id": "2", "title": "", "text": "A bridge."}]
    queries = [{"_id": f"q{n}", "text": text} for n, text in enumerate(["Mill?", "Both?", "Unjudged?"])]
    for name, rows in {"corpus": corpus, "queries": queries}.items():
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\nq0\t1\t1\nq0\t2\t0\nq1\t1\t2\nq1\t2\t1\n")
    (tmp_path / "qrels/dev.tsv").write_text("query-id\tcorpus-id\tscore\nq2\t2\t1\n")
    return tmp_path


@pytest.mark.parametrize("named", ["", "queries.jsonl", "qrels/test.tsv"])
def test_beir_s_files_give_titles_and_only_the_passages_judged_right(beir, named):
    right, corpus = read(beir / named)
    assert right == {"Mill?": ["1"], "Both?": ["1", "2"]}
    assert list(corpus.texts) == ["Mills A mill.", "A bridge."]
    assert read(beir, split="dev")[0] == {"Unjudged?": ["2"]}


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("q0\t9\t1", "no passage with the id '9'"),
        ("q7\t1\t1", "no question with the id 'q7'"),
        ("q0\t1\thigh", "whole"),
    ],
)
def test_a_bad_judgement_is_refused_with_its_line(beir, line, problem):
    (beir / "qrels/test.tsv").write_text(f"query-id\tcorpus-id\tscore\nq1\t1\t1\n{line}\n")
    with pytest.raises(ProbeError, match=f"test.tsv, line 3: .*{problem}"):
        read(beir)


def test_squad_s_passages_are_the_corpus_each_once_and_their_ids_do_not_depend_on_the_order():
    right, corpus = read("sample-questions")
    assert (len(right), len(corpus), sum(corpus.copies)) == (30, 6, 6)
    rows = [{"question": row["question"], "context": row["passage"]} for row in ROWS]
    assert read(rows)[0] == read(rows[::-1])[0]


def test_a_corpus_on_disk_gives_its_texts_back_and_can_be_sent_to_a_worker(monkeypatch):
    monkeypatch.setattr("textattack_probe.tasks.retrieval.texts._BYTES_IN_MEMORY", 10)
    corpus = pickle.loads(pickle.dumps(read(ROWS, corpus=["Málaga – a port."])[1]))
    assert list(corpus.texts) == ["Málaga – a port.", *PASSAGES.values()]


def test_a_copy_of_the_right_passage_is_that_passage():
    right, corpus = read(
        [{"query": "Mill?", "relevant_ids": [7.0, "7.0", "mill"]}], corpus={**PASSAGES, 7: PASSAGES["mill"]}
    )
    assert right == {"Mill?": ["mill"]}
    assert corpus.copies == [2, 1, 1, 1, 1, 1]


def test_a_passage_is_not_right_if_its_label_or_the_answer_says_so():
    pairs = [
        {"question": "Mill?", "passage_id": name, "passage": PASSAGES[name], "label": name == "mill"}
        for name in PASSAGES
    ]
    listed = [{"question": "Mill?", "doc_ids": list(PASSAGES), "passages": list(PASSAGES.values()), "answer": "1871"}]
    for rows in (pairs, listed):
        right, corpus = read(rows)
        assert (right, len(corpus)) == ({"Mill?": ["mill"]}, 6)


def test_an_unanswerable_question_is_left_out_and_its_passage_stays():
    right, corpus = read([ROWS[0], {**ROWS[1], "answer": []}])
    assert (len(right), len(corpus)) == (1, 2)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"question": " "}, "question is empty"),
        ({"passage": "", "passage_id": None}, "no right passage"),
        ({"passage_id": "mill"}, "earlier passage with another text"),
    ],
)
def test_a_bad_row_is_refused_with_its_place(change, problem):
    with pytest.raises(ProbeError, match=f"row 1: .*{problem}"):
        read([ROWS[0], {**ROWS[1], **change}])
