"""Which keys touch which."""

import tomllib
from functools import cache

from textattack_probe.language.files import read_data

LAYOUTS: dict[str, list[str]] = tomllib.loads(read_data("keyboards.toml"))
# Each row sits half a key to the right of the one above it.
_TOUCHING = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


@cache
def neighbours(layout: str) -> dict[str, str]:
    """Each letter of a layout, with the letters around it."""
    rows = enumerate(LAYOUTS[layout])
    keys = {(row, place): key for row, line in rows for place, key in enumerate(line) if key != " "}
    return {
        key: "".join(keys.get((row + down, place + right), "") for down, right in _TOUCHING)
        for (row, place), key in keys.items()
    }
