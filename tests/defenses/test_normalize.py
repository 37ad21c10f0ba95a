"""`defend normalize`."""

import json
import math
import re

import pytest
import torch

import textattack_probe
from textattack_probe import ProbeError, load_victim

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


def test_calibration_keeps_the_false_alarms_that_views_would_add(tmp_path):
    rows = [*ROWS, ("the Prize Day is on Monday", 0)]
    detector = defended(tmp_path, rows, detect=1, extra_false_alarms=0)
    assert detector([rows[-1][0], "PRIZE, A PRIZE"]).argmax(1).tolist() == [0, 1]


def test_a_classifier_reads_the_form_only_of_a_text_that_looks_tampered_with(tmp_path):
    layer = defended(tmp_path).layer
    clean = ["A well-made, if over-long, film (by Kieślowski).", "See my_notes.txt: it's £1.50!", "Das ist gut", ""]
    assert [layer.read(text) for text in clean] == clean
    for text in ("claim_your_prize", "ClaimYourPrize", "cl,aim yo,ur pr,ize", "ᴄʟᴀɪᴍ ʏᴏᴜʀ ᴘʀɪᴢᴇ", "cLaIm yOuR pRiZe"):
        assert layer.read(text) == "claim your prize"
    assert load_victim(tmp_path, trust_code=True)(["claim_your_prize", "A Prize"]).argmax(1).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"threshold": 0.4}, "Add --detect"), ({"language": "xx"}, "language"), ({"abstain": True}, "not an option")],
)
def test_what_cannot_work_is_refused(options, message, tmp_path):
    with pytest.raises(ProbeError, match=message):
        defended(tmp_path / "out", **options)
