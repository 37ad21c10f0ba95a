import pytest

from textattack_probe import ProbeError
from textattack_probe import check as check_model

DETECT = ("--detect", 1, "--threat", "noise", "-n", 1)
TEXTS = ["the Great Wall", "the Great Lakes", "the Great  Lakes", "a plain wall", "a plain lake"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hard.txt", "\n".join(TEXTS)),
        ("hard.csv", "text,label\n" + "".join(f"{text},0\n" for text in TEXTS)),
        ("hard.jsonl", "".join(f'{{"text": "{text}", "label": "place name"}}\n' for text in TEXTS)),
    ],
    ids=["plain", "labelled", "with labels of its own"],
)
def test_their_false_alarms_are_given_apart(check, summary, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    done = check("keywords", *DETECT, "--hard-negatives", tmp_path / name)
    hard, others = summary()["hard_negatives"], summary()["false_alarms"]
    assert (hard["value"], hard["count"], others["value"], others["count"]) == (0.5, 4, 0, 4)
    shown = [done.out, *((tmp_path / "run" / name).read_text() for name in ("report.html", "summary.md"))]
    assert all("50.0% of 4 hard negatives" in text for text in shown)


def test_a_finished_run_takes_them_later_and_refuses_others_in_their_place(check, summary, tmp_path):
    check("keywords", *DETECT)
    (hard := tmp_path / "hard.txt").write_text("the Great Wall\na plain wall\n")
    check("keywords", *DETECT, "--hard-negatives", hard)
    assert summary()["hard_negatives"]["count"] == 2
    hard.write_text("the Great Lakes\na plain wall\n")
    assert "hard-negatives holds another run" in check("keywords", *DETECT, "--hard-negatives", hard).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hard_negatives": TEXTS}, "with --detect"),
        ({"hard_negatives": [("a wall", 0), ("great", 1)], "detect": 1}, "example 1 of the rows given is labelled 1"),
        ({"hard_negatives": "missing.csv", "detect": 1}, "--hard-negatives: .*missing.csv"),
    ],
)
def test_bad_ones_are_refused(reviews, options, message):
    with pytest.raises(ProbeError, match=message):
        check_model("tests.toys:keywords", reviews, **options)
