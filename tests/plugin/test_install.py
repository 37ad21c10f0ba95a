"""The plugin as a user gets it: from a wheel, in a fresh process."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from textattack_probe import __version__

ROOT = Path(__file__).parents[2]
HOOK = ROOT / "textattack_probe/plugin/textattack_probe_hook.pth"


def python(code, *flags, **environment):
    command = [sys.executable, *flags, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, cwd="/", check=True)


@pytest.fixture(scope="module")
def wheel_site(tmp_path_factory):
    """A wheel built from the source archive, and unpacked as pip would into site-packages."""
    folder = tmp_path_factory.mktemp("wheel")
    left_over = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")

    def ignored(parent, names):
        """The package has a folder named `runs` too."""
        return left_over(parent, names) | ({"runs"} if Path(parent) == ROOT else set())

    shutil.copytree(ROOT, folder / "source", ignore=ignored)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, folder / "source"]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "site", "zip")
    return folder / "site"


@pytest.mark.slow
def test_the_wheel_holds_the_hook_and_every_data_file(wheel_site):
    assert (wheel_site / HOOK.name).read_text() == HOOK.read_text()
    files = [path for path in (ROOT / "textattack_probe").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert [path for path in files if not (wheel_site / path.relative_to(ROOT)).exists()] == []


@pytest.mark.slow
def test_the_wheel_lists_our_recipes_without_nltk_data_under_a_loose_umask(wheel_site, tmp_path):
    code = f"""
import os, runpy, site, sys
os.umask(0o002)
site.addsitedir({str(wheel_site)!r})
sys.path += {site.getsitepackages()!r}
import nltk
nltk.data.path.clear()
nltk.download = lambda name, **options: None
sys.argv = ["textattack", "list", "attack-recipes", "--plain"]
runpy.run_module("textattack", run_name="__main__")
print(sys.modules["textattack_probe"].__file__, "the" in nltk.corpus.stopwords.words("english"))
"""
    out = python(code, "-S", PYTHONPATH="").stdout
    assert "probe-char (textattack_probe.attack_recipes.ProbeChar)" in out
    assert "deepwordbug (textattack.attack_recipes.DeepWordBugGao2018)" in out
    assert f"{wheel_site}/textattack_probe/__init__.py True" in out


def test_start_up_imports_only_four_small_modules():
    listing = "import sys; print(*sys.modules)"
    extra = set(python(listing).stdout.split()) - set(python(listing, TEXTATTACK_PROBE_DISABLE="1").stdout.split())
    assert extra == {f"textattack_probe{part}" for part in ("", ".errors", ".plugin", ".plugin.hook")}


def test_a_broken_package_does_not_disturb_other_programs(tmp_path):
    shutil.copy(HOOK, tmp_path)
    (tmp_path / "textattack_probe.py").write_text("raise RuntimeError('broken')")
    done = python(f"import site; site.addsitedir({str(tmp_path)!r}); print('fine')", "-S")
    assert (done.stdout, done.stderr) == ("fine\n", "")


@pytest.mark.slow
def test_the_off_switch_and_registering_by_hand():
    code = """
import textattack_probe, textattack
print("probe-char" in textattack.attack_args.ATTACK_RECIPE_NAMES)
textattack_probe.register(); textattack_probe.register()
print("probe-char^seed=1" in textattack.attack_args.ATTACK_RECIPE_NAMES.keys())
"""
    assert python(code, TEXTATTACK_PROBE_DISABLE="1").stdout.split()[-2:] == ["False", "True"]


def test_the_package_runs_as_a_module_and_tells_its_version():
    done = subprocess.run([sys.executable, "-m", "textattack_probe", "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"textattack-probe {__version__}\n")


def test_help_loads_nothing_heavy():
    code = """
import sys
from textattack_probe.cli import main
sys.argv = ["textattack-probe", "audit", "--help"]
try: main()
finally: print({"torch", "textattack", "numpy", "scipy"} & set(sys.modules))
"""
    out = python(code).stdout
    assert "--fail-under" in out
    assert out.endswith("set()\n")
