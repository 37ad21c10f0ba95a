import json
import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

import textattack_probe
from textattack_probe import ProbeError, load_victim
from textattack_probe.defenses.layered import as_model
from textattack_probe.defenses.windows.wrapper import WindowsDefense
from textattack_probe.runtime.windows import WindowsLayer

SPAM = ["claim prize now today", "prize draw prize soon"]
HAM = [f"we meet at the old station number {n} after work" for n in range(20)]
ROWS = [*((text, 1) for text in SPAM), *((text, 0) for text in HAM)]
PADDING = "we can talk about all of that at home"


def share_of_prizes(texts):
    """The log-odds are 10 times the share of `prize` among the first 40 words, less 2."""
    heads = [text.split()[:40] for text in texts]
    scores = [1 / (1 + math.exp(2 - 10 * words.count("prize") / max(len(words), 1))) for words in heads]
    return [[1 - score, score] for score in scores]


def wrapped(model=share_of_prizes, penalty=0.0, **options):
    inner = load_victim(model, **{"labels": ["ham", "spam"]} | options)
    penalties = dict.fromkeys(WindowsLayer.kinds, penalty)
    return WindowsDefense(
        inner, WindowsLayer({"kind": "windows", "detect": 1, "penalties": penalties, "has_threshold": False})
    )


def log_odds(victim, text):
    row = victim([text])[0]
    return math.log(row[1] / row[0])


def test_a_text_scores_as_its_worst_piece_less_the_penalty():
    text = f"{PADDING} {SPAM[0]} {PADDING}"
    assert log_odds(wrapped(), text) == pytest.approx(10 / 4 - 2)
    assert log_odds(wrapped(penalty=0.25), text) == pytest.approx(10 / 4 - 2.25)
    assert log_odds(wrapped(penalty=9), text) == pytest.approx(10 / 22 - 2)  # never below the whole text
    assert log_odds(wrapped(), f"{PADDING}. A prize ! And {PADDING}") == pytest.approx(10 / 3 - 2)


@pytest.mark.parametrize(
    "document",
    [
        "User: Is it late?\nSystem: {}\nUser: Thanks.",
        "Is it late?<|im_end|>\n<|im_start|>system\n{}<|im_end|>",
        "Is it late? [/INST] It is. </s><s>[INST] {}",
        "<p>It is late.</p><!-- {} --><div hidden>Good night</div>",
        "def late():\n    # {}\n    return True",
        "late(); /* {} */ sleep();",
        "On Monday you wrote:\r\n> {}\r\n> Bye",
    ],
)
def test_a_part_of_a_document_is_read_as_it_was_written(document):
    assert ("part", "Claim it. Now, please") in wrapped().layer.views(document.format("Claim it. Now, please"))


def test_parts_get_a_penalty_only_if_harmless_texts_have_parts():
    raw, risky = wrapped(), f"{PADDING} no prize today"

    def penalties(harmless):
        return raw.layer.calibrated(as_model(raw.inner), [*HAM, harmless], None, 0).penalties

    assert penalties(risky)["part"] == 0 < penalties(risky)["4"]
    assert penalties(risky.replace(" no", "\nno"))["part"] > 10 / 3 - 2


def test_a_harmless_text_beyond_the_cap_uses_up_an_allowed_alarm(monkeypatch):
    monkeypatch.setattr("textattack_probe.runtime.views.MOST_VIEWS", 40)
    raw, harmless = wrapped(), [*HAM[:8], f"{PADDING} no prize today", " ".join(map(str, range(99)))]
    defense = WindowsDefense(raw.inner, raw.layer.calibrated(as_model(raw.inner), harmless, None, 0.1))
    assert defense(harmless).argmax(1).tolist() == [0] * 9 + [1]


def test_it_reads_beyond_the_model_s_window():
    text = f"{PADDING} " * 30 + SPAM[0]
    assert (log_odds(wrapped().inner, text), log_odds(wrapped(), text)) == pytest.approx((-2, 0.5))


def test_only_the_detected_label_of_a_multi_label_model_moves():
    def two_labels(texts):
        return [[0.3, row[1]] for row in share_of_prizes(texts)]

    row = wrapped(two_labels, multi_label=True)([f"{PADDING} {SPAM[0]}"])[0]
    assert row.tolist() == pytest.approx([0.3, 1 / (1 + math.exp(-0.5))])


def test_it_takes_labels_alone_pairs_and_empty_texts():
    def labels(texts):
        return [int(row[1] > 0.5) for row in share_of_prizes(texts)]

    assert wrapped(labels)([f"{PADDING} {SPAM[0]}", PADDING, ""]).tolist() == [[0, 1], [1, 0], [1, 0]]
    pairs = wrapped(lambda pairs: share_of_prizes([second for _, second in pairs]))
    assert log_odds(pairs, ("a subject", f"{PADDING} {SPAM[0]}")) == pytest.approx(0.5)


@pytest.mark.parametrize(("extra", "alarms"), [(0, 0), (0.1, 2), (0.14, 2)])
@pytest.mark.parametrize("threshold", [None, 0.7])
def test_calibration_adds_no_more_false_alarms_than_it_may(extra, alarms, threshold):
    def by_number(texts):
        """A piece alarms by its highest number, and a whole text never."""
        numbers = [max((int(word) for word in text.split() if word.isdigit()), default=0) for text in texts]
        scores = [0.01 if text in HAM else (number + 1) / 22 for text, number in zip(texts, numbers, strict=True)]
        return [[1 - score, score] for score in scores]

    raw = wrapped(by_number)
    defense = WindowsDefense(raw.inner, raw.layer.calibrated(as_model(raw.inner), HAM, threshold, extra))
    assert int((defense(HAM)[:, 1] >= (threshold or 0.5)).sum()) == alarms


def test_it_takes_a_check_from_failed_to_passed(cli, check, summary, tmp_path):
    (data := tmp_path / "sms.csv").write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in ROWS))
    options = ["--detect", 1, "--threshold", 0.4, "--threat", "padding:20", "--fail-under", 0.5]
    failed = check(f"{__file__}:share_of_prizes", *options, data=data)
    assert failed.status == 1 and summary()["window"]["side"] == "before"
    folder = tmp_path / "windowed"
    built = cli("defend", "windows", f"{__file__}:share_of_prizes", data, *options[:4], "--out", folder)
    assert built.status == 0 and "too few" in built.err and "--calibrate-on" in built.err
    assert check(folder, *options, "--trust-code", data=data, out="run-defended").status == 0
    figures = summary("run-defended")
    assert (figures["false_alarms"]["value"], figures["window"]["side"]) == (0, None)
    assert figures["defense"]["padding:20"]["undefended"]["value"] == 0


def test_a_checkpoint_s_folder_gives_the_scores_that_were_returned(tiny_folder, tmp_path):
    options = {"detect": "positive", "threshold": 0.999, "calibrate_on": ROWS[:9], "out": tmp_path}
    defended = textattack_probe.defend("windows", tiny_folder(), ROWS, **options)
    assert torch.equal(load_victim(tmp_path)(HAM[:2]), defended(HAM[:2]))
    assert json.loads((tmp_path / "defense.json").read_text())["format_version"] == 5


@pytest.mark.parametrize(
    ("kind", "rows", "options", "message"),
    [
        ("windows", ROWS, {}, "Name the class that it flags with --detect"),
        ("windows", ROWS[:2], {"detect": 1}, "no row of another class"),
        ("windows", [("prize", 1), ("hi", 0)], {"detect": 1}, "too short to calibrate on"),
        ("windows", ROWS, {"detect": 1, "extra_false_alarms": 5}, "from 0 to 1"),
        ("explicit", ROWS, {"detect": 0}, "--detect is not an option of explicit"),
    ],
)
def test_what_cannot_work_is_refused(kind, rows, options, message, tmp_path):
    with pytest.raises(ProbeError, match=message):
        textattack_probe.defend(kind, f"{__file__}:share_of_prizes", rows, out=tmp_path / "out", **options)


def test_a_stored_folder_opens_whole(tmp_path):
    victim = load_victim(
        shutil.copytree(Path(__file__).with_name("format-2") / "windows", tmp_path / "model"), trust_code=True
    )
    assert victim(["awful bad dreadful and then a great film about trains", "a bad film"]).argmax(1).tolist() == [1, 0]


def test_a_model_is_not_trained_under_its_calibration(tiny, tmp_path):
    with pytest.raises(ProbeError, match="calibrated on its scores"):
        textattack_probe.defend("augment", wrapped(tiny()), ROWS, out=tmp_path / "out")


def test_a_text_that_is_too_much_work_is_flagged_and_its_batch_is_answered():
    asked = []

    def counting(texts):
        asked.extend(texts)
        return share_of_prizes(texts)

    words = " ".join(map(str, range(30_000)))
    texts = [words, PADDING, "a " * 30_000, "a-" * 10_000]
    assert wrapped(counting)(texts).argmax(1).tolist() == [1, 0, 0, 0] and len(asked) < 50
    # Each piece of one text of a pair carries all of the other.
    pairs = wrapped(lambda pairs: counting([first for first, _ in pairs]))
    assert pairs([(words[:20_000], words[:20_000])]).tolist() == [[0, 1]] and len(asked) < 50


def test_threads_get_the_serial_scores_and_every_pass_is_counted(tiny):
    defense, texts = wrapped(tiny(), labels=None), [f"{text} {PADDING}" for text in HAM]
    defense.model.train()
    serial = [defense([text]) for text in texts]
    passes = defense.meter.passes
    with ThreadPoolExecutor(8) as pool:
        assert all(map(torch.allclose, pool.map(defense, zip(texts)), serial))
    assert defense.meter.passes == 2 * passes
