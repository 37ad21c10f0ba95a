"""What `import textattack` leaves out, and what happens when a stock component then needs it."""

import json
import os
import subprocess
import sys

import pytest

from textattack_probe.models import version_5

pytestmark = pytest.mark.slow

# One process serves every test, since the import takes seconds. It is a first run, and NLTK's requests fail at once.
PROGRAM = """
import gc, json, sys, urllib.error
import nltk.downloader

seen = {"downloads": 0}

def no_network(*args, **options):
    seen["downloads"] += 1
    raise urllib.error.URLError("There is no network.")

nltk.downloader.urlopen = no_network
download = nltk.download
import textattack
from textattack.shared import AttackedText, utils

seen["imported"] = [name for name in ("flair", "bert_score", "datasets", "jieba", "OpenHowNet") if name in sys.modules]
seen["restored"] = gc.isenabled() and not gc.get_freeze_count() and nltk.download is download
seen["chinese"] = utils.words_from_text("我喜欢这部电影")

def tag(sentence, tag_type="upos-fast"):
    for token in sentence:
        token.add_label("upos", token.text.upper())

utils.flair_tag, utils.device = tag, "the device of TextAttack"
seen["flair"] = []
for attempt in range(2):
    try:
        seen["flair"].append(AttackedText("It's a well-made film.").pos_of_word_index(2))
        seen["device"] = sys.modules["flair"].device
    except ValueError as error:
        seen["flair"].append(str(error))
seen["nltk's tagger"] = textattack.constraints.grammaticality.PartOfSpeech().tagger_type
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    variables = os.environ | {"TA_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1]) | {"printed": done.stdout + done.stderr}


def test_the_import_leaves_large_libraries_out_and_nothing_changed(first_run):
    assert (first_run["imported"], first_run["restored"]) == ([], True)


def test_a_first_run_without_a_network_prints_none_of_nltk_s_errors(first_run):
    assert first_run["downloads"] == 6
    assert "nltk_data" not in first_run["printed"]


def test_a_library_comes_when_it_is_needed(first_run):
    assert first_run["chinese"][:2] == ["我", "喜欢"]


@pytest.mark.skipif(version_5.IS_INSTALLED, reason="Flair needs Transformers 4.")
def test_flair_gets_textattack_s_tokenizer_and_device(first_run):
    assert (first_run["flair"], first_run["device"]) == (["WELL-MADE"] * 2, "the device of TextAttack")


@pytest.mark.skipif(not version_5.IS_INSTALLED, reason="`make test-5` runs it.")
def test_where_flair_cannot_load_only_its_component_fails(first_run):
    assert all("needs flair, which cannot be imported" in message for message in first_run["flair"])
    assert first_run["nltk's tagger"] == "nltk"
