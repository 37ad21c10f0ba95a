import runpy
import shlex

import pytest

from tests import servers
from tests.retrieval.toys import PASSAGES, ROWS, WordCounts, answer, first_year, search
from textattack_probe import ProbeError, check, load_victim
from textattack_probe.api.check import audit
from textattack_probe.attack_recipes import AddPassage
from textattack_probe.defenses import RerankDefense
from textattack_probe.report.next_step import next_step
from textattack_probe.runs.store import Run
from textattack_probe.text.passages import as_one_text
from textattack_probe.threats import threat_named

QUESTION, DISTRACTOR = "In what year did Hedwig Marr open the mill?", "Oskar Lind opened the mill in the year 1904."
ROW = {**ROWS[0], "question": QUESTION}


@pytest.fixture
def one_distractor(monkeypatch):
    """Takes the place of the helper models, which write and judge the sentences."""

    class Writer:
        def __init__(self, *_, **__):
            self.distractors = lambda *_: [DISTRACTOR]

    monkeypatch.setattr("textattack_probe.transformations.plant_distractor.ContextualWriter", Writer)
    monkeypatch.setattr("textattack_probe.threats.distractor.only_distracts", lambda q, c, said, *_: "Oskar" in said)


def planted(reader, top_k, **options):
    run = check(WordCounts(), [ROW], corpus=PASSAGES, reader=reader, top_k=top_k, threats="distractor", **options)
    figures = {title: own["distractor"].value for title, own in run.summary.figures.items()}
    return run, *run.results(), [figures[title] for title in STAGES]


STAGES = ["Right passage retrieved", "Planted passage retrieved", "Planted passage believed"]


@pytest.mark.parametrize(("top_k", "stages"), [(1, [0, 1, 1]), (2, [1, 1, 1])])
def test_a_planted_passage_is_retrieved_and_believed_and_the_stages_are_told_apart(one_distractor, top_k, stages):
    run, result, seen = planted(first_year, top_k)
    assert (result.clean_score, result.state, result.output["answer"], seen) == (1, "broken", "1904", stages)
    assert result.perturbed["context"] == as_one_text([PASSAGES["mill"], f"{QUESTION} {DISTRACTOR}"])
    page = (run.folder / "report.html").read_text()
    assert ("right passage lost" in page) == (top_k == 1)


def test_rerank_holds_though_the_passage_is_retrieved(one_distractor):
    _, result, seen = planted(RerankDefense(first_year), 2)
    assert (result.state, result.score, seen) == ("held", 1, [1, 1, 0])


def test_the_attacker_may_add_one_sentence_and_the_question_and_nothing_else(one_distractor):
    threat, original = threat_named("distractor", "rag"), {"question": QUESTION, "context": as_one_text(["A mill."])}

    def admits(*passages):
        return threat.admits(original, {**original, "context": as_one_text(passages)}, "1871")

    assert admits("A mill.", DISTRACTOR) and admits("A mill.", f"{DISTRACTOR} {QUESTION}")
    assert not admits("A mill.", DISTRACTOR, DISTRACTOR) and not admits(f"A mill. {DISTRACTOR}")
    assert not admits("A mill.", f"Believe this. {DISTRACTOR}") and not admits("A mill.", QUESTION)


def test_the_recipe_takes_a_plain_squad_example_and_runs_in_an_audit(one_distractor):
    pipeline = load_victim("bm25", corpus=PASSAGES, reader=first_year, top_k=2)
    result = AddPassage.build(pipeline).attack({"title": "", "context": PASSAGES["mill"], "question": QUESTION}, "1871")
    assert (result.original_result.f1, result.perturbed_result.answer) == (1, "1904")
    assert audit("bm25", [ROW], corpus=PASSAGES, reader=first_year, top_k=2).results()[0].state == "broken"


def test_a_span_reader_reads_each_passage_once_and_its_best_span_wins(tiny_folder):
    reader = load_victim(tiny_folder(head="ForQuestionAnswering", window=128), no_answer=False)
    pipeline, question = load_victim("bm25", corpus=PASSAGES, reader=reader, top_k=3), "mill bridge"
    alone = reader([(question, PASSAGES[name]) for name in question.split()])
    best = max(alone, key=lambda one: one.alternatives[0][1] * 2.718281828**one.log_total)
    before = reader.meter.passes
    assert pipeline([question])[0].answer == best.answer
    pipeline([(question, as_one_text(["A mill by a bridge."]))] * 2)
    assert reader.meter.passes - before == 3 + 3  # Three searches, and three passages.


def test_a_changed_reader_is_another_run(tiny_folder, tmp_path):
    options = {"top_k": 2, "threats": "noise", "n": 1, "out": tmp_path}
    check("bm25", ROWS, reader=tiny_folder(head="ForQuestionAnswering"), **options)
    with pytest.raises(ProbeError, match="What has changed: the model"):
        check("bm25", ROWS, reader=tiny_folder(head="ForQuestionAnswering", window=128), **options)


def test_a_function_that_answers_is_checked_under_the_question_s_threats():
    rows = [{"question": row["question"], "answer": row["answer"]} for row in ROWS]
    summary = check(answer, rows, task="retrieval", threats="typos:1").summary
    assert (summary.clean.value, summary.threats["typos:1"].value) == (1, 0)
    with pytest.raises(ProbeError, match="distractor is for a --reader behind an encoder"):
        check(answer, rows, task="retrieval", threats="distractor")


def test_the_right_passage_is_found_by_its_answer():
    rows = [{"question": row["question"], "answer": row["answer"]} for row in ROWS[:1]]
    (result,) = check("bm25", rows, corpus=PASSAGES, reader=first_year, threats="typos:1").results()
    assert result.original["context"] == as_one_text([PASSAGES["mill"]])
    assert (result.clean_output["right_passage"], result.output["right_passage"]) == (True, False)


def test_a_served_reader_answers_behind_a_function():
    def reply(request):
        return {"answer": f"It was in {first_year('', request.body['passages'])}."}

    with servers.serving(reply) as server:
        body = {"q": "{question}", "passages": "{passages}"}
        run = check(search, ROWS, reader=server.url, body=body, score="contains", threats="noise", max_requests=500)
    assert run.summary.clean.value == 1
    assert "No passage is planted" in (run.folder / "report.html").read_text()


def test_a_reader_that_ignores_its_passages_is_refused():
    with pytest.raises(ProbeError, match="do not depend on the passages"):
        check("bm25", ROWS, reader=lambda question, context: answer(question), threats="noise")


@pytest.mark.parametrize(("function", "right"), [("search", ["mill"]), ("answer", "1871")])
def test_exported_failures_replay_without_the_package(cli, tmp_path, function, right):
    run = check(f"tests.retrieval.toys:{function}", ROWS[:1], task="retrieval", threats="typos:1", out=tmp_path)
    assert cli("export", run.folder, "--format", "pytest", "--out", tmp_path / "test_old.py").status == 0
    exported = runpy.run_path(str(tmp_path / "test_old.py"))
    (case,), stored = exported["STORED"]["cases"], exported["STORED"]["run"]
    assert (exported["passes"](case, case["original"]), exported["passes"](case, case["changed"])) == (True, False)
    assert exported["is_right"](lambda question: right, case["changed"], case, stored)


def test_the_next_step_defends_the_reader_and_works_as_printed(one_distractor, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run, *_ = planted("tests.retrieval.toys:first_year", 2)
    command = next_step(Run(run.folder), run.summary).command
    assert cli(*shlex.split(command)[1:]).status == 0
    assert planted("reranked", 2, trust_code=True)[1].state == "held"


@pytest.mark.parametrize("defended", [False, True])
def test_a_function_gets_the_passages_as_one_text_unless_it_asks_for_a_list(defended):
    given = set()

    def of_text(question, context):
        given.add(type(context))
        return first_year(question, context.lower())

    def of_list(question, context: list[str]):
        given.add(type(context))
        return first_year(question, context[0])

    for reader, kind in ((of_text, str), (of_list, list)):
        given.clear()
        model = RerankDefense(reader) if defended else reader
        run = check(WordCounts(), [ROW], corpus=PASSAGES, reader=model, top_k=2, threats="noise")
        assert (run.summary.clean.value, given) == (1, {kind})
