"""Runs docs/guides/ship.md, with the service on a free port."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import skops.io
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from textattack_probe.language.profiles import ENGLISH

SHIPPING_GUIDE = Path(__file__).parents[2] / "docs/guides/ship.md"
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)
BAIT = ["jackpot", "winnings", "lottery", "voucher", "prize", "claim"]
ORDINARY = " ".join(ENGLISH.padding).replace(",", "").split()


def write_messages(name, count, seed):
    draw = random.Random(seed)
    rows = [(" ".join(draw.sample(BAIT, 4)), "spam") for _ in range(count)]
    rows += [(" ".join(draw.sample(ORDINARY, 9)), "ham") for _ in range(4 * count)]
    Path(name).write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    return rows


@pytest.mark.slow
def test_the_guide_leads_from_a_failed_check_to_a_service_that_passes(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("textattack_probe.engine.window.store_window", lambda *_, **__: None)  # It takes seconds.
    write_messages("test.csv", 4, 1)
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    skops.io.dump(model.fit(*zip(*write_messages("train.csv", 20, 0), strict=True)), "filter.skops")
    blocks = [(language, textwrap.dedent(code)) for language, code in BLOCK.findall(SHIPPING_GUIDE.read_text())]
    Path("service.py").write_text(dict(blocks)["python"])
    lines = [line for language, code in blocks if language == "sh" for line in code.strip().splitlines()]
    *commands, install, serve, last = lines

    assert [cli(*shlex.split(line)[1:]).status for line in commands] == [1, 0, 0, 0]
    wheels = tmp_path.glob(install.removeprefix("pip install "))
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "-t", "site", *wheels], check=True
    )
    arguments = serve.replace("8000 2> service.log &", "0").split()[1:]
    environment = os.environ | {"PYTHONPATH": "site"}
    with subprocess.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.PIPE, text=True) as service:
        try:
            port = int(service.stdout.readline().split()[-1])
            done = cli(*shlex.split(last.replace(":8000", f":{port}"))[1:])
        finally:
            service.kill()
    assert done.status == 0, done.err
    for name in ("defended", "service"):
        figures = json.loads(Path(f"runs/{name}/summary.json").read_text())
        assert (figures["threats"]["padding:20"]["value"], figures["false_alarms"]["value"]) == (1, 0)
