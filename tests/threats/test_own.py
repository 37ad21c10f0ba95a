import itertools
import json
import pickle
import random

import pytest
from textattack.constraints.overlap import MaxWordsPerturbed
from textattack.transformations import WordSwapNeighboringCharacterSwap

from textattack_probe import ProbeError, check
from textattack_probe.threats import Threat, own_threat

ROWS = [(f"a {word} film in part {part}", int(word == "good")) for word in ("good", "dull") for part in "abcde"]
LABELS = ["negative", "positive"]
SOURCE = """
def predict(texts):
    return [0.9 if "good" in text else 0.1 for text in texts]

def shout(text):
    return [text + "!", text.upper()]
"""


def predict(texts):
    return [0.9 if "good" in text else 0.1 for text in texts]


def shout(text):
    return [text + "!", text.upper()]


def run(threats, model=predict, rows=ROWS, **options):
    return check(model, rows, labels=LABELS, threats=threats, **options)


def test_the_worst_variant_counts_and_is_gated_and_reported(tmp_path):
    done = run(["noise", shout], fail_under="shout=0.9", out=tmp_path)
    score = done.summary.threats["shout"]
    assert (score.value, score.broken, score.held, done.verdict, done.summary.weakest) == (0.5, 5, 5, "failed", "shout")
    assert "Your threat shout" in (tmp_path / "report.html").read_text()
    assert all(one.perturbed["text"].isupper() for one in done.results() if one.attack == "shout" and not one.score)


def test_a_text_without_variants_or_with_an_error_is_undecided():
    def picky(text):
        return [text + "!"] if text.endswith("a") else [" "] if text.endswith("b") else 1 / 0

    score = run(picky).summary.threats["picky"]
    assert (score.held, score.broken, score.undecided) == (2, 0, 8)


def test_kept_text_holds_and_any_language_is_attacked():
    assert run([shout], keep="good").summary.threats["shout"].broken == 0
    rows = [("这部电影很好看我非常喜欢 good", 1), ("这部电影很无聊我一点也不喜欢", 0)]
    assert run([shout], rows=rows).summary.threats["shout"].broken == 1


@pytest.mark.parametrize(("words", "expected"), [(1, 1.0), (2, 0.0)])
def test_a_stock_transformation_goes_as_far_as_its_constraints_allow(words, expected):
    def either(texts):
        return [0.2 + 0.35 * ("good" in text) + 0.35 * ("warm" in text) for text in texts]

    swaps = WordSwapNeighboringCharacterSwap(random_one=False)
    threat = Threat.of(swaps, [MaxWordsPerturbed(max_num_words=words)], name="mine")
    assert run(threat, either, [("a good and warm film", 1)]).summary.threats["mine"].value == expected


def test_a_reader_s_question_is_changed_and_its_passage_stays():
    def reader(question, context):
        return "Ada" if "Who" in question else "Paris"

    rows = [{"question": "Who moved?", "context": "Ada moved to Paris.", "answers": ["Ada"]}]
    (result,) = check(reader, rows, threats=[shout]).results()
    assert (result.state, result.perturbed) == ("broken", {"question": "WHO MOVED?", "context": "Ada moved to Paris."})


def test_a_changed_threat_is_noticed_and_a_random_one_resumes(tmp_path):
    endings = ["!", "?"]

    def end(text):
        return [text + random.choice(endings)]

    first = run([end], out=tmp_path / "first")
    assert run([end], out=tmp_path / "first").summary == first.summary
    assert run([end], baseline=tmp_path / "first").verdict == "passed"
    endings[:] = ["..."]
    with pytest.raises(ProbeError, match="the version of end"):
        run([end], out=tmp_path / "first")
    gate = {one.name: one for one in run([end], baseline=tmp_path / "first").summary.gate}
    assert (gate["clean"].verdict, gate["end"].verdict) == ("passed", "inconclusive")
    assert "threats=[end]" in gate["end"].message
    with pytest.raises(ProbeError, match="your own threat end"):
        run(None, baseline=tmp_path / "first")


def test_a_threat_that_never_repeats_itself_resumes(tmp_path):
    numbers = itertools.count()

    def numbered(text):
        return f"{text} {next(numbers)}"

    assert run([numbered], out=tmp_path).summary == run([numbered], out=tmp_path).summary


def test_the_command_takes_a_file_s_function(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SOURCE)
    (tmp_path / "rows.json").write_text(json.dumps([{"text": text, "label": label} for text, label in ROWS]))
    done = cli(
        *["check", "mine.py:predict", "rows.json", "--threat", "mine.py:shout", "--fail-under", "0.9", "--out", "run"]
    )
    assert done.status == 1, done.err
    assert "--threat mine.py:shout" in (tmp_path / "run" / "report.html").read_text()
    assert pickle.loads(pickle.dumps(own_threat("mine.py:shout"))).proposer("a") == ["a!", "A"]


@pytest.mark.parametrize(
    ("threats", "message"),
    [
        ([lambda text: [text]], "'<lambda>' cannot name a threat"),
        ([3], "A threat is a name, a function"),
        ([WordSwapNeighboringCharacterSwap], "A threat is a name, a function"),
        ([shout, shout], "Two of your threats are called shout"),
        ([Threat.of(shout, name="noise")], "noise is the name of one of our threats"),
        ([Threat.of(lambda text: None, name="nothing")], "It must return a list of texts, and gave None"),
        ([Threat.of(lambda text: {"text": text}, name="keyed")], "It must return a list of texts, and gave {"),
        ([Threat.of(lambda text: text + "\ud83d", name="cut")], "half of a surrogate pair"),
        (["missing.py:shout"], "There is no file missing.py"),
    ],
)
def test_a_bad_threat_is_refused_before_the_run(threats, message):
    with pytest.raises(ProbeError, match=message):
        run(threats)


def test_noise_shows_a_kind_that_its_mean_hides():
    score = run("noise", lambda texts: [0.1 if text.isupper() else 0.9 for text in texts], [("A warm film.", 1)])
    kinds = {kind: one.value for kind, one in score.summary.threats["noise"].tricks.items()}
    assert kinds == {"capitals": 0, "lower-case": 1, "no-punctuation": 1, "slip": 1, "spacing": 1}
