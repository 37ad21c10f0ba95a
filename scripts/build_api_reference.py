"""Prints docs/api.md, from the docstrings of the public names.

python scripts/build_api_reference.py > docs/api.md
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import textattack_probe
from textattack_probe.api.check_run import CheckRun
from textattack_probe.plugin.tables import _TABLES

INTRODUCTION = """# API reference

Built from the docstrings by `scripts/build_api_reference.py`.
In the examples, `my-model` is a classifier of `negative` and `positive`, and `my-reader` answers questions."""
MODULES = [textattack_probe, *(import_module(f"textattack_probe.{name}") for name in sorted(textattack_probe._FOLDERS))]
HOMES = {name: module.__name__ for module in MODULES for name in module.__all__}
COMMAND_NAMES = {cls: name for _, names in _TABLES.values() for name, cls in names.items()}
SECTION = re.compile(r"(?m)^(Args|Attributes|Example):\n")


def signature(name: str, function: Any) -> str:
    """Without annotations, most of which are long unions."""
    own = inspect.signature(function)
    plain = [one.replace(annotation=one.empty) for one in own.parameters.values() if one.name != "self"]
    call = f"{name}{own.replace(parameters=plain, return_annotation=own.empty)}"
    return "```text\n" + textwrap.fill(call, 110, subsequent_indent="    ", break_on_hyphens=False) + "\n```"


def with_imports(code: str) -> str:
    used: dict[str, list[str]] = {}
    for name in sorted(HOMES.keys() & re.findall(r"(?<![.\w])\w+(?=[.()])", code)):
        used.setdefault(HOMES[name], []).append(name)
    imports = [f"from {module} import {', '.join(names)}" for module, names in sorted(used.items())]
    return "```python\n" + "\n".join(imports) + f"\n\n{code}\n```"


def paragraphs(thing: Any) -> Iterator[str]:
    prose, *sections = SECTION.split(inspect.cleandoc(thing.__doc__ or ""))
    yield prose.strip()
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(text).strip()
        if title == "Example":
            yield with_imports(body)
        else:
            yield re.sub(r"(?m)^(\w[\w, ]*):", r"- `\1`:", body).replace("\n    ", "\n  ")


def entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    if name in COMMAND_NAMES:
        yield f"On the command line: `{COMMAND_NAMES[name]}`."
    if hasattr(thing, "build"):
        yield signature(f"{name}.build", thing.build)
    elif thing not in (textattack_probe.ProbeError, CheckRun):
        yield signature(name, thing)
    yield from paragraphs(thing)
    if "build" in vars(thing):
        yield from paragraphs(thing.build)


def page() -> Iterator[str]:
    yield INTRODUCTION
    for module in MODULES:
        yield f"## {module.__name__}"
        if module is not textattack_probe:
            yield from paragraphs(module)
        for name in module.__all__:
            yield from entry(name, getattr(module, name))
        if module is textattack_probe:
            yield from entry("CheckRun", CheckRun)


if __name__ == "__main__":
    print(re.sub(r"docs/([\w/]+\.md)", r"[\1](\1)", "\n\n".join(filter(None, page()))))
