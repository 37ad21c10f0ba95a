"""Which keys touch which."""

from functools import cache

LAYOUTS = {
    "qwerty": ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    "qwertz": ("qwertzuiopü", "asdfghjklöä", "yxcvbnm"),
}
# Each row sits half a key to the right of the one above it.
_TOUCHING = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


@cache
def neighbours(layout: str) -> dict[str, str]:
    """Each letter of a layout, with the letters around it."""
    keys = {(row, place): key for row, line in enumerate(LAYOUTS[layout]) for place, key in enumerate(line)}
    return {
        key: "".join(keys.get((row + down, place + right), "") for down, right in _TOUCHING)
        for (row, place), key in keys.items()
    }
