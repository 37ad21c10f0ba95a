"""The exit statuses, and what becomes of an error."""

import errno

from textattack_probe.errors import ProbeError, RunBroke, first_line

GATE_FAILED, BAD_INPUT, BROKE, INCONCLUSIVE = 1, 2, 3, 4
BY_VERDICT: dict[str | None, int] = {None: 0, "passed": 0, "failed": GATE_FAILED, "inconclusive": INCONCLUSIVE}


def explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, ProbeError):
        return str(error), BAD_INPUT
    if isinstance(error, RunBroke):
        return str(error), BROKE
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"Cannot write: {error.strerror}. Finished results are kept; make room and run the same command.", BROKE
    if isinstance(error, PermissionError | NotADirectoryError | FileExistsError):
        return f"Cannot use {error.filename}: {error.strerror}.", BAD_INPUT
    return f"{type(error).__name__}: {first_line(error)} (TEXTATTACK_PROBE_TRACEBACK=1 shows where.)", BROKE
