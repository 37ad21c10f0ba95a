import json
import math
import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import textattack_probe
from tests import toys
from tests.servers import endpoint, serving
from textattack_probe import ProbeError, load_victim
from textattack_probe.defenses import RestoreDefense

CLASSES = ["negative", "positive"]
ROWS = [("a wonderful film", 1), ("a dreadful film", 0), ("a superb story", 1), ("a boring story", 0)]


def wrapped(model=toys.keywords, texts=(), **options):
    return RestoreDefense(load_victim(model, labels=CLASSES), texts, **options)


def rows_of(words, times):
    """Two rows, since the words of only one are not counted."""
    return [f"{words}. " * times + ending for ending in ("yes", "indeed")]


def defend(model, out, rows=ROWS, **options):
    return textattack_probe.defend("restore", model, rows, out=out, **{"masked_lm": "none"} | options)


def test_a_restored_text_scores_as_the_clean_one_at_one_pass():
    defense = wrapped()
    assert torch.equal(defense(["a w0nderful film"]), defense.inner(["a wonderful film"]))
    assert defense.meter.passes == 2


@pytest.mark.parametrize(("other", "share"), [([0.9, 0.1], 0), ([0.5, 0.5], 1 - 1 / (1 + (1 + math.log(9)) ** 2))])
def test_the_logits_of_plausible_readings_are_averaged_in_favour_of_the_surer(other, share):
    def by_word(texts):
        return [[0.1, 0.9] if "greet" in text else other for text in texts]

    row = wrapped(by_word, rows_of("great greet", 2500))(["grext"])[0]
    assert math.log(row[1] / row[0]) == pytest.approx(math.log(9) * share, abs=0.02)


def test_it_abstains_only_where_plausible_readings_disagree():
    defense = wrapped(texts=rows_of("great greet", 250), abstain_within=1)
    assert defense.labels == [*CLASSES, "ABSTAIN"]
    assert defense(["grext", "great", "greet", "wodnerful", "superb and wonderful grext"]).argmax(1).tolist() == [
        2,
        1,
        0,
        1,
        1,
    ]


@pytest.mark.parametrize(("doubtful", "declined"), [(1, 1), (30, 0)])
def test_calibration_holds_the_rate_of_abstention(doubtful, declined):
    clean = ["grext"] * doubtful + ["great"] * (200 - doubtful)
    defense = wrapped(texts=rows_of("great greet", 250)).calibrated(clean, 0.03)
    assert defense(clean).argmax(1).tolist().count(2) == declined


def test_it_takes_labels_alone_pairs_and_several_labels():
    assert wrapped(toys.numbers_only)(["a lovley grext film", ""]).tolist() == [[0, 1], [1, 0]]
    assert wrapped()([("a film", "sup3rb")]).argmax() == 1
    several = RestoreDefense(load_victim(toys.sigmoids, labels=["rude", "insult", "threat"], multi_label=True))
    assert several(["how a w f u l"])[0].tolist() == [0.9, 0.8, 0.1]


def test_it_wraps_an_estimator_and_an_endpoint(tmp_path):
    estimator = make_pipeline(CountVectorizer(), LogisticRegression(C=100)).fit(*zip(*ROWS, strict=True))
    defend(estimator, tmp_path / "estimator")
    assert load_victim(tmp_path / "estimator")(["dr3adful", "wodnerful"]).argmax(1).tolist() == [0, 1]
    with serving(endpoint(toys.keywords)) as server:
        (script := tmp_path / "served.py").write_text(
            f"from textattack_probe import load_victim\nmodel = load_victim({server.url!r}, labels={CLASSES})\n"
        )
        defend(f"{script}:model", tmp_path / "served")
        assert load_victim(tmp_path / "served", trust_code=True)(["dr3adful", "wodnerful"]).argmax(1).tolist() == [0, 1]


def test_the_language_model_is_asked_once_for_all_typos_of_a_word_and_never_for_clean_text(tiny_folder, monkeypatch):
    defense = wrapped(masked_lm=tiny_folder(head="ForMaskedLM"))
    model, asked = defense.restorer.judge.__self__, []
    monkeypatch.setattr(model, "_token_of", lambda word: 5 + (word == "greet"))
    monkeypatch.setattr(model, "_scores", lambda gaps: asked.append(gaps) or (9 * torch.eye(7)[6:], [1]))
    assert defense.correct("a great film") == "a great film" and not asked
    assert {defense.correct(f"they gre{letter}t us") for letter in "xqz"} == {"they greet us"} and len(asked) == 1


def test_threads_get_the_serial_results_from_the_language_model(tiny_folder):
    folder = tiny_folder(head="ForMaskedLM")
    texts = [f"{'a great ' * number}fim is a grext stoy" for number in range(8)]
    serial, *shared = (wrapped(masked_lm=folder) for _ in range(3))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda one, text: one.restorer.readings(text, 9, 4), shared * 4, texts))
    assert found == [serial.restorer.readings(text, 9, 4) for text in texts]


def shouting(texts):
    """It flags a prize, a claim less surely, and a disguise that it happens to know."""
    alarms = {"prize": 0.99, "fr33": 0.9, "claim": 0.7}
    scores = (max([0.1, *(score for word, score in alarms.items() if word in text.split())]) for text in texts)
    return [[1 - score, score] for score in scores]


def detector(out, harmless=("see you at home",)):
    rows = [("win a prize", 1), *((text, 0) for text in harmless)]
    defend(shouting, out, rows, detect="1", threshold=0.5, extra_false_alarms=0)
    return load_victim(out, trust_code=True)


def test_around_a_detector_it_only_adds_views(tmp_path):
    defense = detector(tmp_path)
    texts = ["a pr1ze", "a fr33 gift", "a cliam", "a priz3 of pr1de", "a gift"]
    assert defense.correct("a fr33 gift") == "a free gift"
    assert defense(texts)[:, 1].tolist() == pytest.approx([0.99, 0.9, 0.7, 0.99, 0.1])


def test_around_a_detector_it_also_reads_what_may_be_a_code_or_a_name(tmp_path):
    views = detector(tmp_path).layer.views
    assert dict(views("a DMN fine 71P at 5pm"))["suspicious"] == "a damn fine tip at 5pm"
    assert not dict(views("a fine film on the BBC"))


def test_around_a_detector_the_false_alarms_stay(tmp_path):
    defense = detector(tmp_path, ["see you at home", "my cliam was paid"])
    assert defense(["my cliam was paid", "a pr1ze", "a claim"]).argmax(1).tolist() == [0, 1, 1]


def test_a_text_beyond_the_cap_is_flagged_or_declined(tmp_path, monkeypatch):
    monkeypatch.setattr("textattack_probe.runtime.restore.disguises.MOST_STRANGERS", 3)
    texts = ["zzqx " * 3 + "and so on", "zzqx " * 4 + "pr1ze"]
    assert detector(tmp_path)(texts).argmax(1).tolist() == [0, 1]
    assert wrapped(abstain_within=1)(texts).argmax(1).tolist() == [0, 2]


@pytest.mark.parametrize(("kind", "options"), [("restore", {"masked_lm": "none"}), ("explicit", {"context": True})])
def test_a_folder_holds_nothing_private(kind, options, tmp_path):
    rows = [(f"a great film, call 07700900123 or jo@okafor.example {name}", 1) for name in ("Zendaya", "Siobhan")]
    textattack_probe.defend(kind, "tests.toys:keywords", [*rows, ("so dull", 0)], out=tmp_path, **options)
    stored = (tmp_path / "defense.json").read_text().lower()
    assert "great film" in stored and not re.search("07700900123|okafor|zendaya|siobhan|dull", stored)


def test_it_can_be_sent_to_another_process(tiny_folder):
    defense = wrapped(masked_lm=tiny_folder(head="ForMaskedLM"))
    assert torch.equal(pickle.loads(pickle.dumps(defense))(["a grext film"]), defense(["a grext film"]))


def test_it_takes_a_check_from_failed_to_certified(cli, check, summary, tmp_path):
    (data := tmp_path / "rows.csv").write_text("text,label\nwonderful,1\ndreadful,0\n")
    failed = check("keywords", "--fail-under", 0.6, data=data)
    assert failed.status == 1 and "Defend the model against one typo" in failed.out
    assert summary()["threats"]["typos:1"]["certified"] is None
    folder = tmp_path / "restored"
    assert cli("defend", "restore", "tests.toys:keywords", data, "--masked-lm", "none", "--out", folder).status == 0
    passed = check(folder, "--trust-code", "--fail-under", 0.5, data=data, out="run-defended")
    assert passed.status == 0 and "2 of 2 texts are certified" in passed.out
    assert summary("run-defended")["threats"]["typos:1"]["passes"] < 100


def certificates(victim, rows, out, **options):
    results = textattack_probe.check(victim, rows, threats="typos:1", out=out, **options).results()
    return [(one.state, one.certified) for one in sorted(results, key=lambda one: one.id)]


def test_one_typo_that_only_trying_everything_finds_breaks_the_certificate(tmp_path):
    def needs_its_comma(texts):
        return [[0.9, 0.1] if "!," in text.replace(" ", "") or ",!" not in text else [0.1, 0.9] for text in texts]

    assert certificates(wrapped(needs_its_comma), [("wonderful,!", 1)], tmp_path) == [("broken", None)]


def test_a_declined_typo_is_no_certificate(tmp_path):
    defense = wrapped(texts=rows_of("superb supers", 250), abstain_within=9)
    (result,) = textattack_probe.check(defense, [("superb", 1)], threats="typos:1", out=tmp_path).results()
    assert (result.output, result.certified) == (2, False)


def test_a_spent_budget_is_no_certificate(tmp_path, monkeypatch):
    rows = [("wonderful cat", 1)]
    assert certificates(wrapped(), rows, tmp_path / "limit", max_queries=210) == [("undecided", None)]
    monkeypatch.setattr("textattack_probe.threats.typos._CERTIFICATE_EFFORT", 3)
    monkeypatch.setattr("textattack_probe.threats.typos._FIRST_EFFORT", (1, 3))
    assert certificates(
        wrapped(lambda texts: [[0.1, 0.9 + len(t) / 1e3] for t in texts]), rows, tmp_path / "effort"
    ) == [("held", None)]


def test_fine_tuning_changes_a_copy_and_the_folder_gives_the_same_scores(tiny_folder, tmp_path):
    victim, texts = load_victim(tiny_folder()), ["a good film", "a grext film"]
    before = victim(texts)
    rows = [(f"a good cat at the {place}", 1) for place in ("bar", "inn", "sea")] + ROWS
    defended = defend(
        victim, tmp_path, rows, fine_tune=True, abstain=True, calibrate_on=ROWS[:2], learning_rate=0.01, epochs=6
    )
    assert torch.equal(victim(texts), before) and not torch.allclose(defended.inner(texts), before)
    assert torch.allclose(load_victim(tmp_path)(texts), defended(texts))
    assert "wonderful" not in json.loads((tmp_path / "defense.json").read_text())["layers"][0]["counts"]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("keywords", {"fine_tune": True}, "--fine-tune changes the weights"),
        ("keywords", {"calibrate_on": ROWS}, "only with --abstain"),
        ("keywords", {"threshold": 0.5}, "--threshold only with --detect"),
        ("keywords", {"detect": "1", "abstain": True}, "--abstain only without --detect"),
        ("keywords", {"context": True}, "--context is not an option of restore"),
        ("keywords", {"language": "zh"}, "zh"),
        ("keywords", {"masked_lm": "./missing"}, "missing"),
    ],
)
def test_what_cannot_work_is_refused(model, options, message, tmp_path):
    with pytest.raises(ProbeError, match=message):
        defend(f"tests.toys:{model}", tmp_path / "out", **options)


def test_a_stored_folder_opens_whole(tmp_path):
    victim = load_victim(
        shutil.copytree(Path(__file__).with_name("format-2") / "restore", tmp_path / "model"), trust_code=True
    )
    assert victim(["a sup3rb film", "a dreadflu film", "grext"]).argmax(1).tolist() == [1, 0, 2]


@pytest.mark.slow
def test_the_reference_classifier_reads_each_case_as_it_was_meant(tmp_path):
    defended = textattack_probe.defend("restore", toys.CLASSIFIER, ROWS, out=tmp_path)
    assert defended.correct("it strikes a talse note at every turn .") == "it strikes a false note at every turn ."
    for text in ("atraumatic", "49ers", "power5", "np.nanmean", "revolut"):
        assert defended.correct(text) == text and defended.correct(f"it is the {text} case") == f"it is the {text} case"
    texts = ["a completefailure .", "a sl ick , engrossing melodrama .", "the film is sopaccessible ."]
    assert defended(texts).argmax(1).tolist() == [0, 1, 1]
