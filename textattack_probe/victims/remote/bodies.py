"""A request's body, from a JSON template. Texts go in as values of the parsed template, never into its source."""

import json
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.victims.prompted.templates import PLACEHOLDER, Fields, fill

# After a list's only other entry, it means that the entry is repeated for each input.
AND_SO_ON = "..."
EXAMPLES = """{"inputs": ["{text}", "..."]} for a batch, or {"text": "{text}"} for one text a request"""


def parse_body(body: object) -> object:
    """Parse a template that is given as JSON's text, or copy one that is parsed already."""
    try:
        return json.loads(body if isinstance(body, str) else json.dumps(body))
    except (ValueError, TypeError, RecursionError) as error:
        raise ProbeError(f"--body is not JSON ({first_line(error)}). Write it as {EXAMPLES}.") from None


def default_body(fields: Fields) -> object:
    """Return the template that Hugging Face's inference endpoints take."""
    item = {name: f"{{{name}}}" for name in fields if name != "passages"}
    return {"inputs": ["{text}" if len(item) == 1 else item, AND_SO_ON]}


def placeholders(template: object, *, repeated: bool = False) -> Iterator[tuple[str, bool]]:
    """Yield each placeholder's name, and whether it is inside a repeated entry."""
    if isinstance(template, str):
        yield from ((name, repeated) for name in PLACEHOLDER.findall(template))
    elif isinstance(template, dict | list):
        for part in template.values() if isinstance(template, dict) else template:
            yield from placeholders(part, repeated=repeated or _repeats(template))


def is_batched(template: object) -> bool:
    kinds = {repeated for _, repeated in placeholders(template)}
    if len(kinds) != 1:
        problem = "has placeholders both inside and outside a repeated entry" if kinds else "has no placeholder"
        raise ProbeError(f"--body {problem}. Write it as {EXAMPLES}.")
    return kinds.pop()


def filled_body(template: object, inputs: Sequence[Fields]) -> object:
    if _repeats(template):
        return [filled_body(template[0], [fields]) for fields in inputs]
    if isinstance(template, dict):
        return {name: filled_body(part, inputs) for name, part in template.items()}
    if isinstance(template, list):
        return [filled_body(part, inputs) for part in template]
    if isinstance(template, str):
        whole = PLACEHOLDER.fullmatch(template)
        return inputs[0][whole[1]] if whole else fill(template, inputs[0])
    return template


def _repeats(template: object) -> TypeGuard[list[object]]:
    return isinstance(template, list) and template[1:] == [AND_SO_ON]
