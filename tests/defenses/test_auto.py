"""`defend auto`, and the next step that leads to it."""

import json
import random
import shlex
from types import SimpleNamespace

import pytest
import skops.io
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import textattack_probe
from textattack_probe import ProbeError, load_victim
from textattack_probe.api.auto import builder, judge, retraining, rows
from textattack_probe.defenses.base import layers_of

BAIT = ["jackpot", "winnings", "lottery", "voucher"]
FILLER = "the garden table window morning river people letter market yellow station little".split()  # noqa: SIM905
EXAMPLE = ["please take the jackpot to the station"]


def messages(count, seed):
    """Half of them are spam, which one word gives away."""
    draw = random.Random(seed)
    texts = ([*draw.sample(FILLER, 5), draw.choice(BAIT if n % 2 else FILLER)] for n in range(count))
    return [(" ".join(draw.sample(words, 6)), ["ham", "spam"][n % 2]) for n, words in enumerate(texts)]


TRAIN, TEST = messages(60, 0), messages(12, 1)


def word_filter(*first):
    return make_pipeline(*first, TfidfVectorizer(), LogisticRegression(C=100)).fit(*zip(*TRAIN, strict=True))


def share_of_bait(texts):
    return [min(0.99, 5 * sum(word in BAIT for word in text.split()) / max(len(text.split()), 1)) for text in texts]


def written(path, data):
    path.write_text("kind,body\n" + "".join(f"{label},{text}\n" for text, label in data))
    return path


def printed_command(done):
    (line,) = (line for line in done.out.splitlines() if line.startswith("  textattack-probe"))
    return shlex.split(line)[1:]


def steps(folder):
    return {step["remedy"]: step["kept"] for step in json.loads((folder / "auto.json").read_text())["steps"]}


@pytest.fixture(autouse=True)
def _few_rows(monkeypatch):
    monkeypatch.setattr(rows, "_ATTACKED", (5, 5, 1))
    monkeypatch.setattr(retraining.Refitting, "most_rows", 4)


def test_the_printed_commands_take_a_detector_from_failed_to_passed(cli, check, summary, stored, tmp_path):
    data = written(tmp_path / "it's $(a) ;.csv", TRAIN)
    options = ["--labels", "ham,spam", "--text-column", "body", "--label-column", "kind", "--detect", "spam"]
    failed = check(f"{__file__}:share_of_bait", *options, "--threshold", 0.4, "--threat", "padding:20", data=data)
    assert "runs of letters" not in failed.out
    fewer = printed_command(failed)  # Every row was checked, so none is left to learn from.
    assert fewer[0] == "check" and "too few are left" in failed.out
    command = printed_command(cli(*fewer))
    assert command[:2] == ["defend", "auto"] and "--detect" not in command

    built = cli(*command)
    assert built.status == 0 and "too few to hold" in built.err
    assert "Kept windows. Recall on the texts that fooled the model goes from 0% to 100% under padding:20" in built.out
    assert "False alarms go from 0 to 0 of the 6 harmless rows" in built.out
    assert "already holds" in cli(*command).out

    passed = cli(*printed_command(built), "--fail-under", 0.5)
    figures = summary("run-part-defense-check")
    assert passed.status == 0 and "scores 0.4 or more" in passed.out
    assert (figures["false_alarms"]["value"], figures["defense"]["padding:20"]["undefended"]["value"]) == (0, 0)

    # However many rows a later check asks for, it gets none that the defense has learned from.
    larger = check(tmp_path / "run-part-defense", *options, "--trust-code", "--threat", "noise", data=data, out="all")
    assert "The defense learned from 30 rows" in larger.out
    for part in ("", "others"):
        first, later = ({row["id"] for row in stored(tmp_path / name / part)} for name in ("run-part", "all"))
        assert len(first) == 15 and later == first


@pytest.fixture(scope="module")
def run_of_filter(tmp_path_factory):
    return textattack_probe.check(
        word_filter(), TEST, detect="spam", threats="typos:1", out=tmp_path_factory.mktemp("r")
    )


def test_a_filter_on_words_becomes_one_on_letters_without_the_run_s_rows(run_of_filter, tmp_path, monkeypatch):
    assert "A model on runs of letters" in (run_of_filter.folder / "report.html").read_text()
    fitted, measured = [], []
    refitted, scores = retraining.refitted, judge.Judge.scores
    monkeypatch.setattr(retraining, "refitted", lambda *given: fitted.append(given[1]) or refitted(*given))
    monkeypatch.setattr(judge.Judge, "scores", lambda *given: measured.extend(given[2]) or scores(*given))
    model = word_filter()
    defended = textattack_probe.defend("auto", model, TRAIN + TEST, from_run=run_of_filter, out=tmp_path)

    assert steps(tmp_path)["letters"] and model[0].analyzer == "word"
    deployed = skops.io.load(tmp_path / "network/model.skops")
    assert deployed[0].analyzer == "char_wb" and list(deployed.predict(["take the jakcpot"])) == ["spam"]
    assert load_victim(tmp_path)(EXAMPLE).tolist() == defended(EXAMPLE).tolist()
    stand_in, _, *candidates, stored = ({row.texts[0] for row in own} for own in fitted)
    judged, tested = {row.texts[0] for row in measured}, {text for text, _ in TEST}
    assert candidates and not any(own & judged for own in (stand_in, *candidates))
    assert not tested & (judged | stored) and stored >= {text for text, _ in TRAIN}


def test_training_on_copies_is_left_out_where_the_layers_do_as_well(run_of_filter, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(builder, "suitable", lambda *_: ["augment", "restore"])
    monkeypatch.setattr(builder, "_GAIN_OF_A_MODEL", 0)
    textattack_probe.defend("auto", word_filter(), TRAIN, from_run=run_of_filter, out=tmp_path)
    assert steps(tmp_path) == {"augment": False, "restore": True}
    assert "Behind the layers, the attacks' texts cost 0.0% with it and 0.0% without." in capsys.readouterr().out
    assert not (tmp_path / "network").exists()


def test_a_pipeline_that_was_trained_on_other_rows_too_is_its_own_baseline(run_of_filter, tmp_path, monkeypatch):
    found, stand_in = [], retraining.Refitting.stand_in
    monkeypatch.setattr(retraining.Refitting, "stand_in", lambda self: found.append(stand_in(self)) or 1 / 0)
    for number, train in enumerate([TRAIN, TRAIN[:40]]):
        with pytest.raises(ZeroDivisionError):
            textattack_probe.defend("auto", word_filter(), train, from_run=run_of_filter, out=tmp_path / str(number))
    assert [one is None for one in found] == [False, True]


@pytest.mark.parametrize(("score", "alarms", "is_seen"), [(0.9, 5, False), (1.0, 5, True), (0.9, 0, True)])
def test_a_model_that_does_better_than_in_the_run_has_seen_the_rows(score, alarms, is_seen):
    run = SimpleNamespace(
        clean=SimpleNamespace(upper=0.9, count=100), false_alarms=SimpleNamespace(value=0.05, count=100)
    )
    split = SimpleNamespace(judged=range(100), harmless=range(100))
    assert judge.looks_seen(judge.Clean(score, alarms), split, run) == is_seen


LAMBDA = word_filter(FunctionTransformer(lambda texts: texts))


def test_a_pipeline_that_cannot_be_stored_gets_layers_without_a_language_model(run_of_filter, tmp_path, capsys):
    defended = textattack_probe.defend("auto", f"{__file__}:LAMBDA", TRAIN, from_run=run_of_filter, out=tmp_path)
    assert steps(tmp_path) == {"letters": None, "augment": None, "restore": True}
    assert [layer.settings()["masked_lm"] for layer in layers_of(defended)[1]] == [None]
    assert "--trust-code" not in (said := capsys.readouterr().out) and "trust_code=True" in said
    again = textattack_probe.check(tmp_path, TEST, detect="spam", threats="padding:20", n=1, trust_code=True)
    assert "Defend the model" not in (again.folder / "report.html").read_text()


@pytest.mark.parametrize(("alarms", "score", "finding"), [(1, 1.0, "It flags 1 of 12"), (0, 0.5, "the clean score")])
def test_a_remedy_that_costs_too_much_is_left_out(run_of_filter, tmp_path, monkeypatch, alarms, score, finding):
    figures = iter([judge.Clean(1.0, 0)])
    monkeypatch.setattr(builder.Judge, "clean", lambda *_: next(figures, judge.Clean(score, alarms)))
    defended = textattack_probe.defend("auto", word_filter(), TRAIN, from_run=run_of_filter, out=tmp_path)
    account = json.loads((tmp_path / "auto.json").read_text())
    assert all(step["kept"] is False and finding in step["finding"] for step in account["steps"])
    assert defended(EXAMPLE).tolist() == word_filter().predict_proba(EXAMPLE).tolist()


@pytest.mark.parametrize(("losses", "spent"), [([0.5, 0.5], [1, 1]), ([0.5, 0.1], [0, 1])])
def test_the_spare_alarms_go_to_the_layer_that_needs_them(run_of_filter, tmp_path, monkeypatch, losses, spent):
    given, layer, left = {}, builder.Builder._layer, iter(losses)
    monkeypatch.setattr(builder, "suitable", lambda *_: ["restore", "normalize"])
    monkeypatch.setattr(builder.Judge, "loss", lambda *_: next(left))
    monkeypatch.setattr(builder.Builder, "_step", lambda _, name, *__: builder.Step(name, True, str(given[name])))
    monkeypatch.setattr(builder.Builder, "_layer", lambda *own: given.update({own[1]: own[3]}) or layer(*own))
    textattack_probe.defend("auto", word_filter(), TRAIN, from_run=run_of_filter, out=tmp_path, extra_false_alarms=0.25)
    assert [int(step["finding"]) for step in json.loads((tmp_path / "auto.json").read_text())["steps"]] == spent


def by_shortness(texts):
    """Bait alarms in a short text. So does `quay` in a shorter one, which only TRAIN's harmless rows have."""
    return [
        min(0.99, (5 * sum(map(text.count, BAIT)) + 2.4 * text.count("quay")) / len(text.split())) for text in texts
    ]


def test_few_unseen_rows_are_joined_by_those_of_train_and_the_rise_is_not_called_zero(tmp_path, capsys):
    model, harmless = f"{__file__}:by_shortness", "we sat on the quay all day"
    run = textattack_probe.check(model, TEST, labels="ham,spam", detect="spam", threats="padding:20")
    options = {"from_run": run, "calibrate_on": messages(20, 2), "out": tmp_path}
    defended = textattack_probe.defend("auto", model, [*TRAIN, (harmless, "ham")], **options)
    assert defended([harmless, f"{EXAMPLE[0]} {' '.join(FILLER)}"]).argmax(1).tolist() == [0, 1]
    said = " ".join(capsys.readouterr().out.split())
    assert "from 0 to 0 of the 10 harmless rows" in said and "a rise of up to 10.0% on new texts" in said


def last_town(question, context):
    return [word.strip(".") for word in context.split() if word[0].isupper()][-1]


def test_a_reader_gets_rerank(tmp_path):
    towns = ["Paris", "Vienna", "Lisbon", "Oslo"] * 4
    questions = [
        {"question": f"Where did Ada move in {year}?", "context": f"Ada moved in {year} to {town}.", "answer": town}
        for year, town in enumerate(towns, 1900)
    ]
    model = f"{__file__}:last_town"
    run = textattack_probe.check(model, questions[:2], threats="distractor")
    defended = textattack_probe.defend("auto", model, questions[2:], from_run=run, out=tmp_path)
    assert steps(tmp_path) == {"rerank": True}
    fooling = [tuple(result.perturbed.values()) for result in run.results()]
    assert run.summary.threats["distractor"].value == 0
    assert {one.answer for one in defended(fooling)} == {"Paris", "Vienna"}


@pytest.mark.slow
def test_a_network_is_retrained_on_a_copy_and_may_get_a_language_model(tiny, tiny_folder, tmp_path, monkeypatch):
    victim, texts = load_victim(tiny()), [text for text, _ in TRAIN + TEST]
    victim.model.classifier.bias.data[1] -= victim(texts).log().diff().median()
    data = list(zip(texts, victim(texts).argmax(1).tolist(), strict=True))
    run, before = textattack_probe.check(victim, data[-4:], threats="typos:1", effort="quick"), victim(texts)
    monkeypatch.setattr(builder.Builder, "_step", lambda _, name, *__: builder.Step(name, True, ""))
    monkeypatch.setattr(builder.Builder, "_objection", lambda *_, **__: None)
    masked_lm = tiny_folder(head="ForMaskedLM")
    textattack_probe.defend("auto", victim, data, from_run=run, out=tmp_path, n=4, masked_lm=masked_lm)
    core, (layer,) = layers_of(load_victim(tmp_path))
    assert layer.settings()["masked_lm"] == masked_lm
    assert victim(texts).equal(before) and not core(texts).allclose(before)


def test_bad_requests_leave_the_folder_free(run_of_filter, tmp_path):
    held = textattack_probe.check(word_filter(), TEST, detect="spam", threats="noise", keep=BAIT, n=1)
    for train, options, message in [
        (TRAIN, {}, "Name that check's folder with --from-run"),
        (TRAIN, {"from_run": run_of_filter, "fine_tune": True}, "--fine-tune is not an option of auto"),
        (TRAIN, {"from_run": held}, "nothing to defend against"),
        (TEST, {"from_run": run_of_filter}, "rows that the check did not test"),
    ]:
        with pytest.raises(ProbeError, match=message):
            textattack_probe.defend("auto", word_filter(), train, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
