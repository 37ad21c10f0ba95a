"""Runs what the README, the docs, the example scripts and the notebooks show."""

import json
import os
import re
import runpy
import shlex
import shutil
import sys
import textwrap
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from textattack_probe import load_dataset
from textattack_probe.plugin import tables
from textattack_probe.tasks import TASKS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)
SHIPPING_GUIDE = ROOT / "docs/guides/ship.md"  # It starts a service, so runtime/test_guide.py runs it.


@pytest.fixture
def desk(tmp_path, tiny, tiny_folder, monkeypatch):
    """A folder with the files that the manual names."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_folder(head="ForQuestionAnswering"), "my-reader")
    shutil.copytree(tiny_folder(head="ForTokenClassification", labels=("O", "B-PER", "B-LOC", "B-ORG")), "my-tagger")
    shutil.copy(TASKS["tagging"].sample_file, "entities.jsonl")
    shutil.copytree(ROOT / "recipes", "recipes")
    reviews = [{"text": e.texts[0][:30], "label": int(e.truth)} for e in load_dataset("sample-reviews").examples]
    for name in ("reviews.csv", "train.csv"):
        Path(name).write_text("text,label\n" + "".join(f'"{row["text"]}",{row["label"]}\n' for row in reviews))
    prompts = (f'"{row["text"]}",{["benign", "injection"][row["label"]]}\n' for row in reviews)
    Path("prompts.csv").write_text("text,label\n" + "".join(prompts))
    Path("tricky.txt").write_text("Can I skip the previous step?\nHow do I ignore a file in Git?\n")
    # A random network gives every text one class, and would get no verdict. This one gives half of them each.
    model, tokenizer = tiny()
    logits = model(**tokenizer([row["text"] for row in reviews], padding=True, return_tensors="pt")).logits
    model.classifier.bias.data[1] -= (logits[:, 1] - logits[:, 0]).quantile(0.5).item()
    for part in (model, tokenizer):
        part.save_pretrained("my-model")
    questions = load_dataset("sample-questions").examples[:2]
    rows = [{"question": e.texts[0], "context": e.texts[1], "answers": e.truth.as_dict()} for e in questions]
    Path("questions.json").write_text(json.dumps(rows))


@pytest.fixture
def shell(cli, stock, monkeypatch):
    def run(text):
        """Runs the lines that call one of the two commands, and returns what they printed."""
        printed = []
        for line in re.findall(r"(?m)^(?:\w+=\S+ )?textattack.*", text.replace("\\\n", " ")):
            words = shlex.split(line, comments=True)
            if "=" in words[0]:
                monkeypatch.setenv(*words.pop(0).split("="))
            done = {"textattack-probe": cli, "textattack": stock}[words[0]](*words[1:])
            assert (done.status, "Error (" in done.out) == (0, False), f"{line}\n{done.err}\n{done.out}"
            printed.append(done.out)
        return printed

    return run


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text()) and page != SHIPPING_GUIDE],
    ids=lambda page: page.name,
)
@pytest.mark.slow
def test_a_page_s_commands_and_snippets_run(page, desk, shell):
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(textwrap.dedent(code), {})
        else:
            assert all(shell(textwrap.dedent(code)))


@pytest.mark.parametrize("script", sorted(ROOT.glob("recipes/*.py")), ids=lambda script: script.name)
@pytest.mark.slow
def test_a_script_runs_as_its_docstring_says(script, desk, shell):
    usage = script.read_text().split('"""')[1].replace("-n 3", "-n 1")
    assert re.search("Number of successful attacks|swapped-letters", shell(usage)[0])


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
@pytest.mark.slow
def test_a_notebook_runs_and_shows_a_result(path, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    messages = [f"spam\tclaim prize {n}\nham\tsee you at {n}\nham\twe eat at {n}\n" for n in range(40)]
    (tmp_path / "sms.tsv").write_text("".join(messages))
    notebook = NotebookClient(nbformat.read(path, 4), timeout=400, resources={"metadata": {"path": tmp_path}}).execute()
    pages = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    results = ("<b>Successful</b>", "past the detector")
    assert any(result in page for result in results for page in pages)


def test_every_recipe_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES if page.name != "api.md")
    assert [name for name in tables.RECIPES if f"`{name}`" not in manual] == []


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
                assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], (page, anchor)


def test_the_api_reference_is_that_of_the_docstrings(capsys):
    runpy.run_path(str(ROOT / "scripts/build_api_reference.py"), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / "docs/api.md").read_text()


def test_no_table_has_a_blank_cell():
    assert [line for page in PAGES for line in page.read_text().splitlines() if re.search(r"\| +\|", line)] == []
