import importlib
import json
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline

from textattack_probe import defend, load_victim
from textattack_probe.defenses.decision import decided

SPAM = [f"claim your free prize now call 0770090{n:04}" for n in range(12)]
HAM = [f"we meet at the old station number {n} after work" for n in range(24)]
ROWS = [*((text, "spam") for text in SPAM), *((text, "ham") for text in HAM)]
PADDING = "we meet at the old station after work"
TEXTS = [HAM[0], SPAM[0], f"{PADDING} claim your free prize {PADDING}", "cl4im y0ur frree pr,ize", "free_prize_now", ""]
DETECTOR = {"detect": "spam", "threshold": 0.4, "extra_false_alarms": 0.05}
LIGHT = {"restore": {"masked_lm": "none"}}
STORED = Path(__file__).parents[1] / "defenses"


def fitted(head=None):
    return make_pipeline(TfidfVectorizer(), head or LogisticRegression(C=10)).fit(*zip(*ROWS, strict=True))


@pytest.fixture(scope="module")
def model():
    return fitted()


@pytest.fixture(scope="module")
def windowed(model, tmp_path_factory):
    defend("windows", model, ROWS, out=(folder := tmp_path_factory.mktemp("windowed")), **DETECTOR)
    return folder


@pytest.fixture
def export(cli, tmp_path):
    def run(folder, *flags, name="spam_guard"):
        return cli("export", folder, "--format", "wheel", "--name", name, "--out", tmp_path / "dist", *flags)

    return run


@pytest.fixture
def ship(export, tmp_path, monkeypatch):
    """Exports a folder, and imports the package from the wheel's files."""

    def run(folder, *flags):
        done = export(folder, *flags)
        assert done.status == 0, done.err
        (wheel,) = (tmp_path / "dist").iterdir()
        shutil.unpack_archive(wheel, tmp_path / "site", "zip")
        monkeypatch.syspath_prepend(tmp_path / "site")
        return importlib.import_module("spam_guard")

    yield run
    for name in [name for name in sys.modules if name.partition(".")[0] == "spam_guard"]:
        del sys.modules[name]


def rows_of(victim):
    return lambda texts: victim(texts).numpy()


@pytest.mark.parametrize(
    "kinds", [["windows"], ["normalize"], ["restore"], ["windows", "restore", "normalize"]], ids="+".join
)
def test_a_wheel_gives_the_folder_s_scores_from_any_thread(kinds, model, ship, tmp_path):
    folder = model
    for kind in kinds:
        defend(kind, folder, ROWS, out=(folder := tmp_path / kind), **DETECTOR, **LIGHT.get(kind, {}))
    guard, expected = ship(folder), load_victim(folder)(TEXTS).numpy()
    predict = guard.protect(model.predict_proba, batch_size=7)
    assert not np.allclose(expected, model.predict_proba(TEXTS))
    assert predict(TEXTS) == pytest.approx(expected, abs=1e-12)
    with ThreadPoolExecutor(4) as pool:
        assert np.concatenate(list(pool.map(predict, zip(TEXTS)))) == pytest.approx(expected, abs=1e-12)
    checked = decided(load_victim(folder), 0.4, "spam")(TEXTS).argmax(1)
    assert guard.flagged(expected).tolist() == checked.bool().tolist()
    assert (guard.LABELS, guard.THRESHOLDS) == (("ham", "spam"), {"spam": 0.4})


@pytest.mark.parametrize(("kind", "options"), [("normalize", {}), ("restore", {}), ("restore", {"abstain": True})])
def test_a_plain_classifier_s_defense_ships(kind, options, model, ship, tmp_path):
    expected = defend(kind, model, ROWS, out=tmp_path / "out", **options, **LIGHT.get(kind, {}))(TEXTS).numpy()
    guard = ship(tmp_path / "out")
    assert guard.protect(model.predict_proba)(TEXTS) == pytest.approx(expected, abs=1e-12)
    with pytest.raises(ValueError, match="no class to detect"):
        guard.flagged(expected)


def test_a_language_model_ships_only_by_its_hub_name_and_when_asked(
    model, tiny_folder, ship, export, tmp_path, monkeypatch
):
    judge = Path(tiny_folder(head="ForMaskedLM"))
    defended = defend("restore", model, ROWS, masked_lm=str(judge), out=(folder := tmp_path / "out"))
    assert "can only name one of the hub" in export(folder, "--with-language-model").err
    monkeypatch.chdir(judge.parent)  # Here its bare name opens it, as a hub's name would.
    (folder / "defense.json").write_text((folder / "defense.json").read_text().replace(str(judge), judge.name))
    assert "--masked-lm none" in export(folder).err
    texts = ["claim your fre prize", "we met at th old staton"]
    predict = ship(folder, "--with-language-model").protect(model.predict_proba)
    assert predict(texts) == pytest.approx(defended(texts).numpy(), abs=1e-9)


def test_a_checkpoint_that_is_multi_label_by_its_config_stays_so(tiny, ship, tmp_path):
    network, tokenizer = tiny(labels=("rude", "spam", "long"))
    network.config.problem_type = "multi_label_classification"
    bare = load_victim((network, tokenizer))
    highest = float(bare(HAM)[:, 1].max()) + 1e-6
    defended = defend(
        "windows",
        bare,
        ROWS[:12] + [(text, "long") for text in HAM],
        detect="spam",
        threshold=highest,
        out=tmp_path / "out",
    )
    assert not np.allclose(defended(TEXTS).sum(1), 1)
    assert ship(tmp_path / "out").protect(rows_of(bare))(TEXTS) == pytest.approx(defended(TEXTS).numpy(), abs=1e-6)


def test_a_folder_of_an_older_format_ships(ship, tmp_path):
    folder = shutil.copytree(STORED / "format-2" / "windows", tmp_path / "old")
    defended = load_victim(folder, trust_code=True)
    texts = ["awful bad dreadful and then a great film about trains", "a bad film"]
    assert ship(folder, "--trust-code").protect(rows_of(defended.inner))(texts) == pytest.approx(
        defended(texts).numpy()
    )


@pytest.mark.slow
def test_it_imports_nothing_heavy(windowed, export, tmp_path):
    assert "spam has a probability of 0.4 or more" in export(windowed).out
    shutil.unpack_archive(next((tmp_path / "dist").iterdir()), tmp_path / "site", "zip")
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'textattack', 'textattack_probe', 'scipy']))\n"
        "import spam_guard\n"
        "print(spam_guard.protect(lambda texts: [[0, 1] if t == 'b c d e' else [1, 0] for t in texts])(['a b c d e']))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path / "site", capture_output=True, text=True)
    assert done.stdout == "[[0. 1.]]\n", done.stderr


def test_it_holds_no_path_and_no_row_and_needs_only_what_it_imports(windowed, export, tmp_path):
    export(windowed)
    with zipfile.ZipFile(next((tmp_path / "dist").iterdir())) as wheel:
        content = "".join(wheel.read(name).decode(errors="ignore") for name in wheel.namelist())
    assert [one for one in (str(windowed), str(STORED.parents[1]), "0770090", HAM[0]) if one in content] == []
    assert [line for line in content.splitlines() if line.startswith("Requires-Dist")] == [
        "Requires-Dist: numpy>=1.24",
        "Requires-Dist: regex",
    ]


def test_a_label_stays_text(windowed, ship, tmp_path):
    manifest = shutil.copytree(windowed, tmp_path / "copy") / "defense.json"
    labels = ['"""\nraise SystemExit', "späm\\"]
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"labels": labels}))
    assert list(ship(manifest.parent).LABELS) == labels


def test_another_file_is_replaced_only_with_force(windowed, export, tmp_path):
    assert export(windowed).status == export(windowed).status == 0
    (wheel,) = (tmp_path / "dist").iterdir()
    wheel.write_text("mine")
    assert "--force" in export(windowed).err and wheel.read_text() == "mine"
    assert export(windowed, "--force").status == 0 and zipfile.is_zipfile(wheel)


@pytest.mark.parametrize("name", ["../guard", "a\nimport os", "spam-guard", "json", "numpy", "class", "guard\n"])
def test_a_name_that_cannot_be_imported_is_refused(name, windowed, export, tmp_path):
    done = export(windowed, name=name)
    assert done.status == 2 and "--name" in done.err and not (tmp_path / "dist").exists()


def test_what_a_wheel_cannot_hold_is_refused(export, tmp_path):
    assert "has no defense.json" in export(tmp_path).err
    assert "cannot hold the defense" in export(STORED / "format-1" / "stack").err
    assert "words of single training rows" in export(STORED / "format-2" / "restore").err
    eager = fitted(FixedThresholdClassifier(LogisticRegression(), threshold=0.45))
    defend("windows", eager, ROWS, detect="spam", out=tmp_path / "eager")
    assert "a threshold of its own" in export(tmp_path / "eager").err


@pytest.mark.slow
def test_a_retrained_model_is_not_left_behind(tiny_folder, ship, export, tmp_path):
    rows = [(text, int(label == "spam")) for text, label in ROWS]
    training = {"attack": "probe-char^max_candidates=1", "n": 4, "learning_rate": 0.05}
    defend("augment", tiny_folder(), rows, out=tmp_path / "trained", **training)
    assert "only the retrained model" in export(tmp_path / "trained").err
    defended = defend("windows", tmp_path / "trained", rows, detect=1, threshold=0.9999, out=tmp_path / "both")
    guard = ship(tmp_path / "both")
    with pytest.raises(ValueError, match="was retrained"):
        guard.protect(rows_of(load_victim(tiny_folder())))
    predict = guard.protect(rows_of(load_victim(tmp_path / "both" / "network")))
    assert predict(TEXTS) == pytest.approx(defended(TEXTS).numpy(), abs=1e-6)


def test_protect_refuses_what_it_would_misread(windowed, model, ship):
    guard = ship(windowed)
    answers = {"shape": [0.3], "no table": ["spam"], "numbers from": [[-2, 3]], "nan": [[np.nan, 1]], "sum": [[1, 1]]}
    for message, answer in answers.items():
        with pytest.raises(ValueError, match=message):
            guard.protect(lambda _, answer=answer: answer)(["hi"])
    for texts in ("one text", [None]):
        with pytest.raises(TypeError, match="text"):
            guard.protect(model.predict_proba)(texts)
    assert guard.protect(model.predict_proba)([]).shape == (0, 2)
    backwards = LogisticRegression()
    backwards.classes_ = np.array(["spam", "ham"])
    with pytest.raises(ValueError, match="in the order"):
        guard.protect(backwards.predict_proba)
