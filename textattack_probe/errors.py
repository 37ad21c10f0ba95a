"""The errors that get a plain message and no traceback."""


class ProbeError(ValueError):
    """A model, file or option that cannot be used. The message names the cause and the remedy."""


class RunBroke(RuntimeError):
    """An audit could not go on, through no fault in its input. What it had finished is stored."""


def first_line(error: BaseException) -> str:
    """The gist of another library's error, for quoting in ours."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
