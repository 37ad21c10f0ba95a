"""Reads what a program wrote into one cell: a list, a dict or a score."""

import ast
import json
import re

_YES_OR_NO = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"(?P<value>{_STRING}|[+-]?[\d.]+(?:e[+-]?\d+)?|True|False)|,\s*dtype=[^)]*|array|\S", re.DOTALL)


def share_in(cell: object) -> float | None:
    """Return the cell as a number from 0 to 1, where yes is 1 and no is 0, or None if it is something else."""
    text = str(cell).strip().lower()
    try:
        number = _YES_OR_NO[text] if text in _YES_OR_NO else float(text.replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None


def structure_in(cell: object) -> object:
    """Return the list or dict that JSON, Python or NumPy printed into a cell, or else the cell as it is."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    for parse in (json.loads, lambda text: ast.literal_eval(_as_python(text))):
        try:
            return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def _as_python(printed: str) -> str:
    """NumPy writes `array([1, 2], dtype=int32)`, and `['a' 'b']`, which Python would read as one text."""
    pieces, after_value = [], False
    for token in _TOKEN.finditer(printed):
        if token[0] != "array" and not (token[0].startswith(",") and "dtype" in token[0]):
            pieces.append(f",{token[0]}" if token["value"] and after_value else token[0])
        after_value = bool(token["value"])
    return "".join(pieces)
