"""Fills placeholders such as `{text}` in a prompt or a request's body. It fills them once, so a text stays a text."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.text.passages import as_one_text, passages_in, with_blank_lines
from textattack_probe.victims.base import ModelInput

Fields = Mapping[str, str | Sequence[str]]
MAX_NEW_TOKENS = 64

# Other braces stand for themselves, so a prompt can show JSON.
PLACEHOLDER = re.compile(r"\{(text|text_pair|question|context|passages|labels)\}")


def text_fields(text: ModelInput) -> Fields:
    texts = (text,) if isinstance(text, str) else tuple(text)
    if len(texts) > 2:
        raise ProbeError(f"A classifier takes one text or a pair, and this example has {len(texts)} columns.")
    return dict(zip(("text", "text_pair"), texts, strict=False))


def question_fields(pair: tuple[str, str | Sequence[str]]) -> Fields:
    if isinstance(pair, str) or len(pair) != 2:
        raise ProbeError("A reader takes (question, context) pairs. Attack it with a recipe such as add-sent.")
    context = pair[1] if isinstance(pair[1], str) else as_one_text(pair[1])
    return {"question": pair[0], "context": with_blank_lines(context), "passages": passages_in(context)}


def check_placeholders(used: Collection[str], fields: Fields, flag: str) -> None:
    """Refuse a template that leaves out a text, since one that never reaches the model holds under any attack."""
    needed = [name for name in fields if name not in ("passages", "labels")]
    present = {"context" if name == "passages" else name for name in used}
    if set(used) - fields.keys() or not present >= set(needed):
        wanted, found = (" and ".join(f"{{{name}}}" for name in names) for names in (needed, sorted(used)))
        raise ProbeError(f"For these examples {flag} needs {wanted}, and it has {found or 'no placeholder'}.")


def fill(template: str, fields: Fields) -> str:
    return PLACEHOLDER.sub(lambda match: _as_text(fields[match[1]]), template)


def _as_text(value: str | Sequence[str]) -> str:
    if isinstance(value, str):
        return value
    return "\n\n".join(f"[{number}] {passage}" for number, passage in enumerate(value, start=1))


def read_prompt(given: str) -> str:
    """Return a template that is given as it is or as a file, less the line break that editors put at a file's end."""
    if PLACEHOLDER.search(given):
        return given
    try:
        template = Path(given).expanduser().read_text(encoding="utf-8-sig").removesuffix("\n")
    except UnicodeError as error:
        raise ProbeError(f"The prompt in {given} is not UTF-8 ({first_line(error)}). Save it as that.") from error
    except (OSError, ValueError):
        template = ""
    if not PLACEHOLDER.search(template):
        raise ProbeError(
            f"--prompt {given[:80]!r} is neither a template nor a file that holds one. A template has {{text}}, or "
            "for a reader {question} and {context}."
        )
    return template


class Prompt:
    """A template, with the class names for its `{labels}`."""

    def __init__(self, template: str, labels: Sequence[str] | None = None) -> None:
        self.template, self._used = template, set(PLACEHOLDER.findall(template))
        self._labels = {"labels": ", ".join(labels)} if labels else {}

    def filled(self, fields: Fields) -> str:
        fields = {**fields, **self._labels}
        check_placeholders(self._used, fields, "--prompt")
        return fill(self.template, fields)
