"""`defend normalize`."""

import json
import math
import re

import pytest
import torch
from hypothesis import given, settings

import textattack_probe
from tests.runtime.test_canonical_form import rewritten
from textattack_probe import ProbeError, load_victim
from textattack_probe.defenses import ExplicitDefense
from textattack_probe.defenses.decision import decided
from textattack_probe.defenses.normalize.certificate import is_certified
from textattack_probe.defenses.normalize.wrapper import NormalizeDefense
from textattack_probe.defenses.windows.wrapper import WindowsDefense
from textattack_probe.runtime.normalize import from_entry
from textattack_probe.runtime.windows import WindowsLayer

SPAM = ["claim your prize now", "a prize is waiting for you", "ring 07700900123 for a prize"]
HAM = [f"we meet at the old station number {n} after work" for n in range(20)]
ROWS = [*((text, 1) for text in SPAM), *((text, 0) for text in HAM)]


def prizes(texts):
    """The log-odds are 4 for each `prize` in lower case, less 2."""
    scores = [1 / (1 + math.exp(2 - 4 * min(re.findall(r"\w+", text).count("prize"), 5))) for text in texts]
    return [[1 - score, score] for score in scores]


def defended(out, rows=ROWS, **options):
    return textattack_probe.defend("normalize", f"{__file__}:prizes", rows, out=out, **options)


def test_a_detector_gets_the_highest_score_of_the_text_and_its_views(tmp_path):
    texts = ["a_P.R.I.Z.E_for_you", "Y2xhaW0geW91ciBwcml6ZSBub3c=", "a sur prize", HAM[0], ""]
    detector = defended(tmp_path, detect=1)
    assert detector(texts).argmax(1).tolist() == [1, 1, 1, 0, 0]
    assert torch.equal(load_victim(tmp_path, trust_code=True)(texts), detector(texts))
    assert detector.canonical(texts[0]) == "a prize for you"
    (entry,) = json.loads((tmp_path / "defense.json").read_text())["layers"]
    assert entry["counts"]["prize"] == 3 and not {"claim", "07700900123"} & set(entry["counts"])
    assert "prize" in entry["flagged_words"] and "station" not in entry["flagged_words"]


def test_calibration_keeps_the_false_alarms_that_views_would_add(tmp_path):
    rows = [*ROWS, ("the Prize Day is on Monday", 0)]
    detector = defended(tmp_path, rows, detect=1, extra_false_alarms=0)
    assert detector([rows[-1][0], "PRIZE, A PRIZE"]).argmax(1).tolist() == [0, 1]


def test_an_honest_text_s_penalty_does_not_spare_one_that_was_tampered_with(tmp_path):
    rows = [*ROWS, ("the Prize Day is on Monday", 0)]
    detector = defended(tmp_path, rows, detect=1, extra_false_alarms=0)
    texts = ["Claim your Prize", "ᴄʟᴀɪᴍ ʏᴏᴜʀ ᴘʀɪᴢᴇ", "CLAIM_YOUR_PRIZE", "cl41m y0ur pr1z3"]
    assert detector(texts).argmax(1).tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("text", "kind", "view"),
    [
        ("claim um your er big hmmm prize you know today", "tampered", "claim your big prize today"),
        ("claim pear your fig big pear prize fig today pear at fig", "mixed-filler", "claim your big prize today at"),
        ("claim ok your big prize", "mixed-filler", "claim your big prize"),
        ("₵Ⱡ₳ł₥ ɎØɄⱤ ₱ⱤłⱫɆ", "tampered", "claim your prize"),
        ("the_delusional_bum_is_there", "tampered", "the delusional bum is there"),
    ],
)
def test_a_view_undoes_mixed_filler_signs_and_separators(text, kind, view):
    layer = from_entry({"language": "en", "counts": {}, "detect": 1, "has_threshold": False, "penalties": {}})
    assert (kind, view) in layer.views(text)
    assert [kind for kind, _ in layer.views("Well, the meeting moves to the third floor today.")] == ["canonical"]


def test_a_classifier_reads_the_form_only_of_a_text_that_looks_tampered_with(tmp_path):
    layer = defended(tmp_path).layer
    clean = ["A well-made, if over-long, film (by Kieślowski).", "See my_notes.txt: it's £1.50!", "Das ist gut", ""]
    assert [layer.read(text) for text in clean] == clean
    for text in ("claim_your_prize", "ClaimYourPrize", "cl/aim yo/ur pr/ize", "ᴄʟᴀɪᴍ ʏᴏᴜʀ ᴘʀɪᴢᴇ", "cLaIm yOuR pRiZe"):
        assert layer.read(text) == "claim your prize"
    for text in ("cl41m y0ur pr1z3", "cla7im yo7ur pri7ze", "\u202eezirp ruoy mialc", "c7l7a7i7m y7o7u7r p7r7i7z7e"):
        assert layer.read(text) == "claim your prize"
    for text in ("claim🙂 your🙂 prize🙂", "ok claim ok your ok prize", "c l a i m   y o u r   p r i z e"):
        assert layer.read(text) == "claim your prize"
    assert load_victim(tmp_path, trust_code=True)(["claim_your_prize", "A Prize"]).argmax(1).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"threshold": 0.4}, "Add --detect"), ({"language": "xx"}, "language"), ({"abstain": True}, "not an option")],
)
def test_what_cannot_work_is_refused(options, message, tmp_path):
    with pytest.raises(ProbeError, match=message):
        defended(tmp_path / "out", **options)


def test_check_certifies_the_flagged_rows_whose_form_is_flagged(check, summary, tmp_path):
    # The last is flagged, and its form, `a prizewinner`, is not.
    rows = [*ROWS, ("a prize winner", 1), ("nothing to win", 1), *((f"the prizewinner {day}", 0) for day in "ab")]
    defended(tmp_path / "model", rows[:-4] + rows[-2:], detect=1)
    (data := tmp_path / "rows.csv").write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    done = check(tmp_path / "model", "--detect", 1, "--threat", "noise", "--trust-code", data=data)
    assert summary()["certified_canonical"]["value"] == 3 / 4
    for shown in (" ".join(done.out.split()), (tmp_path / "run" / "report.html").read_text()):
        assert "for 3 of 4 flagged texts" in shown and "proves nothing about changed letters" in shown


def views_around(model, **entry):
    entry = {"detect": 1, "has_threshold": False, "penalties": {}, "language": "en", "counts": {}} | entry
    return NormalizeDefense(model, from_entry(entry))


def test_a_certified_text_is_flagged_under_every_rewrite_of_the_class():
    windows = WindowsLayer({"detect": 1, "has_threshold": False, "penalties": {}})
    inner = views_around(load_victim(prizes, labels=["0", "1"]), penalties={"canonical": 1})
    detector = decided(WindowsDefense(inner, windows), 0.7, 1)
    assert is_certified(detector, SPAM[0])

    @settings(max_examples=25, derandomize=True)
    @given(rewritten(SPAM[0], "en"))
    def is_flagged(text):
        assert detector([text])[0].argmax() == 1

    is_flagged()


def test_nothing_is_certified_that_the_whole_stack_and_the_threshold_do_not_prove():
    def three_classes(texts):
        return [[row[0] / 2, row[1], row[0] / 2] for row in prizes(texts)]

    model = load_victim(prizes, labels=["0", "1"])
    defense = views_around(model, penalties={"canonical": 1})  # It leaves the form a probability of 0.73.
    assert is_certified(decided(defense, 0.75, 1), SPAM[0]) is False
    assert is_certified(decided(defense, None, 1), "!?") is False
    assert is_certified(decided(defense, None, 0), HAM[0]) is None
    assert is_certified(defense, SPAM[0]) is None
    assert is_certified(decided(ExplicitDefense(defense, HAM), None, 1), SPAM[0]) is None
    likeliest = views_around(load_victim(three_classes, labels=["0", "1", "2"]))
    assert [is_certified(decided(likeliest, one, 1), SPAM[0]) for one in (None, 0.6)] == [True, None]


def test_both_texts_of_a_pair_are_read_in_their_form():
    def both(pairs):
        return prizes([second if first == "subject" else "" for first, second in pairs])

    detector = decided(views_around(load_victim(both, labels=["0", "1"])), None, 1)
    assert is_certified(detector, ("subject", "a prize"))
    assert detector([("SUB_JECT", "a PRI_ZE")])[0].argmax() == 1
