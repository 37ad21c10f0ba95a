import json
from types import SimpleNamespace

import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from tests import servers
from tests.retrieval.toys import PASSAGES, ROWS, WordCounts, search
from textattack_probe import ProbeError, check, load_victim
from textattack_probe.tasks.retrieval.prompts import prompts_of
from textattack_probe.tasks.retrieval.retriever import Query

QUICK = {"task": "retrieval", "top_k": 2, "threats": "noise"}


def retrieved(model, question, corpus=PASSAGES, top_k=2, **options):
    return load_victim(model, corpus=corpus, top_k=top_k, **options)([question])[0].ids


@pytest.mark.parametrize("model", ["bm25", WordCounts()])
def test_a_tie_at_the_last_rank_or_a_score_of_nothing_retrieves_no_passage(model):
    corpus = {"a": "red fox", "b": "red hen", "c": "red cow", "d": "blue owl"}
    assert retrieved(model, "zebra", corpus) == retrieved(model, "red", corpus) == []
    assert retrieved(model, "red fox", corpus) == ["a"]
    assert sorted(retrieved(model, "red", corpus, top_k=3)) == ["a", "b", "c"]


def test_copies_of_a_wrong_passage_push_the_right_one_out():
    corpus = {"a": "red fox", "right": "red hen", "c": "blue owl"}
    assert retrieved("bm25", "red fox", corpus) == ["a", "right"]
    assert retrieved("bm25", "red fox", {**corpus, "b": "red  fox"}) == ["a", "a"]


def test_a_corpus_that_the_top_would_hold_is_refused():
    with pytest.raises(ProbeError, match="only 6 different passages"):
        check("bm25", ROWS, top_k=6)


@pytest.mark.parametrize("model", ["bm25", WordCounts()])
def test_a_planted_passage_scores_as_one_of_the_corpus_and_reaches_no_other_question(model):
    retriever, question = load_victim(model, corpus=PASSAGES, top_k=2), "Marr's mill"
    planted, clean = retriever.search([Query(question, (PASSAGES["mill"] + "!",)), Query(question)], 2)
    assert [hit.score for hit in planted.hits] == pytest.approx([clean.hits[0].score] * 2)
    assert clean.ids == ["mill"]


def test_a_check_gives_recall_and_ranks_and_its_failures_can_be_checked_again(cli, tmp_path):
    (data := tmp_path / "rows.json").write_text(json.dumps(ROWS))
    command = ["check", "bm25", data, "--top-k", 2, "--threat", "typos:1", "--out", run := tmp_path / "run"]
    done = cli(*command, "--fail-under", 0.5)
    summary = json.loads((run / "summary.json").read_text())
    assert (done.status, summary["clean"]["value"], summary["threats"]["typos:1"]["value"]) == (1, 1, 0)
    assert [one["value"] for one in summary["figures"]["Mean reciprocal rank"].values()] == [1, 0]
    assert "Recall@2" in done.out and "Mean reciprocal rank" in (run / "report.html").read_text()
    assert "6 of 6 results are there" in cli(*command).err
    assert "--top-k (it was 2, and is now 3)" in cli(*command, "--top-k", 3).err
    assert cli("export", run, "--format", "csv").status == 0
    assert check("bm25", run / "adversarial.csv", corpus=data, **QUICK).summary.clean.value == 0


def test_losing_one_of_two_right_passages_halves_the_recall_and_breaks_nothing():
    rows = [{"question": "mill bridge", "relevant_ids": ["mill", "bridge"]}]
    (result,) = check("bm25", rows, corpus=PASSAGES, top_k=2, threats="typos:1", keep="bridge").results()
    assert (result.clean_score, result.score, result.state) == (1, 0.5, "held")


def test_one_typo_takes_at_most_60_queries_and_a_second_goes_on_from_it():
    rows = [{"question": "Did Hedwig really own that mill?", "relevant_ids": "mill"}]
    one, two = check("bm25", rows, corpus=PASSAGES, top_k=2, threats=["typos:1", "typos:2"]).results()
    assert (one.state, one.queries, two.state) == ("held", 60, "broken")


def test_a_baseline_gives_the_corpus_and_the_top_and_fails_a_worse_retriever(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("Cats purr all day.\nDogs bark at night.\n")
    first = check(WordCounts(), ROWS, corpus=corpus, query_prompt="so ", out=tmp_path / "old", **QUICK)
    assert check("bm25", ROWS, baseline=first).verdict != "failed"
    assert check(lambda queries: [["mill"] for _ in queries], ROWS, baseline=first).verdict != "passed"


def test_the_corpus_is_embedded_once_and_never_taken_for_another_s(tmp_path):
    def run(encoder, rows=ROWS):
        check(encoder, rows, out=tmp_path, **QUICK)
        return sum(call == list(PASSAGES.values()) for call in encoder.calls)

    assert (run(WordCounts()), run(WordCounts())) == (1, 0)
    (vectors,) = tmp_path.glob("corpus-*.npy")
    kept = vectors.read_bytes()
    for changed in ((WordCounts("other"),), (WordCounts(), [*ROWS[:-1], {**ROWS[-1], "passage": "A bakery, 1990."}])):
        with pytest.raises(ProbeError, match="the corpus, or the model that embedded it"):
            run(*changed)
    assert vectors.read_bytes() == kept
    vectors.write_bytes(kept[:200])
    assert run(WordCounts()) == 1


def test_a_batch_of_questions_is_one_search():
    retriever = load_victim(encoder := WordCounts(), corpus=PASSAGES, query_prompt="q: ", passage_prompt="p: ")
    retriever(["mill", "tower"])
    assert encoder.calls == [[f"p: {text}" for text in PASSAGES.values()], ["q: mill", "q: tower"]]


@pytest.mark.parametrize(
    ("name", "own", "prompts"),
    [
        ("intfloat/e5-small-v2", {}, ("query: ", "passage: ")),
        ("intfloat/multilingual-e5-large-instruct", {}, ("", "")),
        ("mine", {"query": "q: ", "document": "", "passage": "p: "}, ("q: ", "p: ")),
    ],
)
def test_an_encoder_gets_its_own_prompts_or_its_family_s(name, own, prompts):
    assert prompts_of(SimpleNamespace(tokenizer=SimpleNamespace(name_or_path=name), prompts=own)) == prompts


@pytest.mark.parametrize("similarity", ["cosine", "dot", "euclidean"])
def test_a_saved_encoder_ranks_as_its_library_does(tiny_folder, tmp_path, similarity):
    encoder = SentenceTransformer(tiny_folder(), prompts={"query": "film "}, similarity_fn_name=similarity)
    encoder.save(str(tmp_path), create_model_card=False)
    scores = encoder.similarity(encoder.encode_query(["a mill"]), encoder.encode_document(list(PASSAGES.values())))
    assert retrieved(tmp_path, "a mill", top_k=4) == [list(PASSAGES)[at] for at in scores[0].topk(4).indices]


def test_a_cross_encoder_reorders_the_first_stage_s_passages(tiny_folder):
    folder, question = tiny_folder(labels=["score"]), "mill bridge tower"
    pairs = [(question, PASSAGES[name]) for name in question.split()]
    best = torch.tensor(CrossEncoder(folder).predict(pairs)).topk(2).indices
    expected = [question.split()[at] for at in best]
    assert retrieved(folder, question) == retrieved(search, question, reranker=CrossEncoder(folder)) == expected
    with pytest.raises(ProbeError, match="2 classes"):
        retrieved(tiny_folder(), question)


@pytest.mark.parametrize(
    "reply",
    [
        [2, "1", 3],
        ["second text", "first text"],
        [(2, 0.1), (1.0, 0.7)],
        [{"_id": "2", "_score": 9}, {"doc_id": 1}],
        {"1": 0.5, "3": 0.1, "2": 0.9},
        {"ids": [2, 1], "distances": [0.1, 0.2]},
        [SimpleNamespace(id="x", page_content="second text"), SimpleNamespace(id=None, page_content="first text")],
    ],
)
def test_a_function_s_passages_are_read_in_any_usual_form(reply):
    corpus = {1: "first text", 2: "second text", 3: "third text"}
    assert retrieved(lambda queries: [reply], "a", corpus) == retrieved(lambda query: reply, "a", corpus) == ["2", "1"]


def test_a_function_with_other_ids_is_refused():
    with pytest.raises(ProbeError, match=r"such as 'doc-.*', and none is in the corpus"):
        check(lambda query: [f"doc-{name}" for name in search([query])[0]], ROWS, **QUICK)


def test_an_endpoint_without_scores_or_a_corpus_is_attacked():
    numbers = {name: number for number, name in enumerate(PASSAGES)}
    rows = [{"query": row["question"], "relevant_ids": str(numbers[row["passage_id"]])} for row in ROWS]
    with servers.serving(
        lambda request: {"hits": [{"id": numbers[n]} for n in search([request.body["q"]])[0]]}
    ) as server:
        summary = check(server.url, rows, body={"q": "{text}"}, threats="typos:1").summary
    assert (summary.clean.value, summary.threats["typos:1"].value) == (1, 0)


def test_the_stock_command_runs_the_recipe(stock):
    model, data = "bm25^corpus='sample-retrieval'", "sample-retrieval^task='retrieval'"
    done = stock(
        "attack",
        "--recipe",
        "retrieval-typos^effort=20",
        "--model-from-huggingface",
        model,
        "--dataset-from-file",
        data,
        "-n",
        2,
    )
    assert (done.status, "Original recall:" in done.out, "Adversarial MRR:" in done.out) == (0, True, True)
