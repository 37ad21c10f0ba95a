"""Each option is declared once, and every way to give it follows from that."""

import inspect
import pydoc
import subprocess
import sys

import pytest

import textattack_probe
from textattack_probe.defenses.registry import KINDS
from textattack_probe.options import CheckOptions, DefenseOptions, ThreatOptions
from textattack_probe.threats import every_threat
from textattack_probe.utils.declarations import declarations

RELEASED = """model data threats n out baseline fail_under stop_early effort detect threshold multi_label no_answer
trust_code device stratify unlabelled blur seed language keep padding max_queries max_seconds workers ray_address
concurrency max_requests text_column label_column labels label_threshold header encoding sheet split prompt
system_prompt max_new_tokens score base_url body answer_path api_key_env api_key_header batch_size timeout rate"""


def test_check_s_keywords_show_in_help_and_as_flags(cli):
    assert set(RELEASED.split()) <= inspect.signature(textattack_probe.check).parameters.keys()
    shown, flags = pydoc.render_doc(textattack_probe.check), cli("check", "--help").out
    for name, declared in declarations(CheckOptions).items():
        assert f"{name}: {declared.option.help[:20]}" in shown
        assert declared.is_positional or declared.flags[0] in flags


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match=r"check\(\) got an unexpected keyword argument 'threat'"):
        textattack_probe.check("model", threat="noise")


def test_every_option_of_a_threat_or_a_defense_has_an_owner():
    assert {name for threat in every_threat() for name in threat.own_options()} == declarations(ThreatOptions).keys()
    of_kinds = {name for kind in KINDS.values() for name in kind.options}
    assert declarations(DefenseOptions).keys() ^ of_kinds == {"minutes"}  # That one is for `auto`.


def test_help_imports_no_model_library():
    script = "import sys\nfrom textattack_probe.cli import main\ntry: main()\n"
    script += "finally: print({'torch', 'textattack', 'scipy'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", script, "check", "--help"], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("set()\n")
