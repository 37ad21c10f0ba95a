import ast
import sys
from pathlib import Path

RUNTIME = Path(__file__).parents[2] / "textattack_probe" / "runtime"
LIGHT = {"numpy", "regex", "rapidfuzz", "wordfreq", "anyascii", "confusable_homoglyphs"}


def test_the_runtime_can_be_copied_under_another_name_with_only_light_libraries():
    for path in RUNTIME.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert node.level <= len(path.relative_to(RUNTIME).parts), path
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                assert {name.split(".")[0] for name in names} <= LIGHT | sys.stdlib_module_names, path
