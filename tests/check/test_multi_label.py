import json
from pathlib import Path

import pandas
import pytest
import torch

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.rankings.white_box import margin_of

LABELS = ["rude", "insult", "threat"]
TEXTS, SETS = ["so awful", "how dreadful", "nice day"], [["rude", "insult"], ["threat"], []]
FLAGS = [[int(label in own) for label in LABELS] for own in SETS]
COLUMNS = pandas.DataFrame(FLAGS, columns=LABELS).assign(text=TEXTS)


def listing(cells):
    return pandas.DataFrame({"text": TEXTS, "labels": cells})


DATA = {
    "columns": COLUMNS.to_csv(index=False),
    "columns in another order": COLUMNS.iloc[:, ::-1].to_csv(index=False),
    "scores": COLUMNS.assign(rude=[0.7, 0.49, 0.0], threat=[0.1, 0.5, 1e-05]).to_csv(index=False),
    "true and false": COLUMNS.astype(dict.fromkeys(LABELS, bool)).to_csv(index=False),
    "json lists": listing(SETS).to_json(orient="records", lines=True),
    "printed lists": listing(SETS).to_csv(index=False),
    "separated": listing([";".join(own) for own in SETS]).to_csv(index=False),
    "numbers": listing([[0, 1], [2], []]).to_parquet(),
    "one value a label": listing(["[1 1 0]", "[0 0 1]", "[0 0 0]"]).to_csv(index=False),
}


@pytest.mark.parametrize("way", DATA)
def test_every_way_of_writing_the_labels_gives_the_same_check(tmp_path, way):
    (path := tmp_path / "data").write_bytes(DATA[way] if isinstance(DATA[way], bytes) else DATA[way].encode())
    victim = load_victim(toys.sigmoids, labels=LABELS, multi_label=True)
    run = textattack_probe.check(victim, path, threats="noise")
    assert {one.original["text"]: one.truth for one in run.results()} == dict(
        zip(TEXTS, [[0, 1], [2], []], strict=True)
    )
    assert run.summary.clean.value == 1


def test_a_success_changes_the_set_of_labels(cli, tmp_path):
    run = textattack_probe.check(toys.sigmoids, COLUMNS, multi_label=True, threats="typos:1", out=tmp_path)
    assert sorted((one.clean_output, one.output, one.state) for one in run.results()) == [
        ([], [], "held"),
        ([0, 1], [], "broken"),
        ([2], [], "broken"),
    ]
    assert ("rude, insult", "(no label)", 1) in run.summary.confusions
    cli("export", tmp_path, "--format", "csv")
    again = load_dataset(tmp_path / "adversarial.csv").examples
    assert sorted(one.truth.set_in(LABELS).members for one in again) == [[0, 1], [2]]


def test_each_label_has_its_threshold():
    victim = load_victim(toys.sigmoids, labels=LABELS, multi_label=True, threshold=[0.7, "rude=0.3"])
    assert (victim(["awful", "bad", "dreadful"]) >= 0.5).int().tolist() == [[1, 1, 0], [1, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("command", ["check", "audit"])
def test_scores_that_may_be_either_kind_get_a_question(cli, tmp_path, reviews, command):
    done = cli(command, "tests.toys:sigmoids", reviews, "--out", tmp_path / "run")
    assert (done.status, "--multi-label" in done.err, "--single-label" in done.err) == (2, True, True)


def test_clear_logits_work_as_before_even_near_zero():
    victim = load_victim(lambda texts: [[0.2, 0.1] if text == "meh" else [-2.0, 3.0] for text in texts])
    assert victim(["meh"])[0].tolist() == pytest.approx(torch.tensor([0.2, 0.1]).softmax(0).tolist())
    assert victim.meter.passes == 1
    assert load_victim(toys.sigmoids, multi_label=False)(["bad"]).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ([2.0, -2.0, 0.0], [0.881, 0.119, 0.5]),
        ({"threat": 0.9, "rude": 0.8, "insult": 0.1}, [0.8, 0.1, 0.9]),
        (["insult", "Threat"], [0, 1, 1]),
        ([], [0, 0, 0]),
    ],
)
def test_a_function_s_other_answers(answer, expected):
    victim = load_victim(lambda texts: [answer], labels=LABELS, multi_label=True)
    assert victim(["x"])[0].tolist() == pytest.approx(expected, abs=1e-3)


def test_a_label_that_the_data_is_silent_about_is_refused():
    victim = load_victim(toys.sigmoids, labels=LABELS, multi_label=True)
    with pytest.raises(ProbeError, match=r"none for the model's 'threat'.*--detect"):
        textattack_probe.check(victim, COLUMNS.drop(columns="threat"))


def test_recipes_take_it_and_can_aim_at_one_label(audit, tmp_path, stored):
    victim = load_victim(toys.sigmoids, labels=LABELS, multi_label=True)
    result = ProbeChar.build(victim).attack("so awful", ["rude", "insult"])
    assert (repr(result), "(no label)" in str(result)) == ("<Successful: rude, insult -> (no label)>", True)
    assert "Failed" in repr(ProbeChar.build(victim, target_class="threat").attack("so awful", [0, 1]))
    (data := tmp_path / "data.csv").write_text(DATA["columns"])
    audit("sigmoids", "--multi-label", "--attack", "deepwordbug", data=data)
    assert [row["status"] for row in stored(tmp_path / "run")] == ["succeeded", "succeeded", "failed"]


def test_white_box_rankings_follow_the_attacked_label():
    logits = torch.tensor([[3.0, -1.0, -4.0]])
    assert [float(margin_of([0], target)(logits)) for target in (None, 0, 2)] == [1, 3, 4]


@pytest.mark.slow
def test_train_makes_one_and_augment_hardens_it(cli, tiny_folder, tmp_path):
    rows = [f"the {a} {b},{int(a == 'good')},{int(b == 'cold')}" for a in ("good", "a") for b in ("cold", "film")]
    (data := tmp_path / "data.csv").write_text("\n".join(["text,good,cold", *rows * 8]))
    options = "--epochs", 40, "--learning-rate", 5e-3, "--hold-out", 0
    cli("train", tiny_folder(head="ForMaskedLM"), data, "--out", (model := tmp_path / "model"), *options)
    assert json.loads((model / "config.json").read_text())["problem_type"] == "multi_label_classification"
    victim = load_victim(model)
    assert (victim.labels, victim.white_box) == (["good", "cold"], True)
    assert (victim(["the good cold", "the a cold", "the a film"]) >= 0.5).int().tolist() == [[1, 1], [0, 1], [0, 0]]
    attack = "--attack", "probe-char^preserve_meaning=False", "-n", 4
    assert cli("defend", "augment", model, data, "--out", tmp_path / "hard", *attack).status == 0
    assert load_victim(tmp_path / "hard").multi_label
    assert "no place for" in cli("defend", "abstain", model, data, "--out", tmp_path / "cautious").err


def test_a_defended_folder_stored_in_format_2_still_opens():
    """It was written by release 0.2.0 and must never be regenerated."""
    victim = load_victim(Path(__file__).parents[1] / "defenses/format-2/multi-label", trust_code=True)
    assert (victim.labels, victim(["so awfull"]).tolist()) == (LABELS, [[0.9, 0.8, 0.1]])
