"""What people write in a review file's column of verdicts."""

from textattack_probe.errors import ProbeError

_VERDICTS = {"": None, "accept": True, "accepted": True, "ok": True, "reject": False, "rejected": False}


def is_accepted(verdict: str, place: str) -> bool | None:
    """None for an empty cell. `place` names the file and the row, for an error."""
    if verdict.lower() not in _VERDICTS:
        raise ProbeError(f"{place}: the verdict {verdict!r} must be accept, reject or empty.")
    return _VERDICTS[verdict.lower()]
