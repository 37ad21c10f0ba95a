"""The errors that get a plain message and no traceback."""


class ProbeError(ValueError):
    """A model, file or option that cannot be used. The message names the cause and the remedy."""


class RunBroke(RuntimeError):
    """A run could not go on, through no fault in its input. What it had finished is stored."""


class RequestFailed(RuntimeError):
    """A server gave no usable answer for one input."""


class OutOfRequests(RuntimeError):
    """The user's cap on the requests is reached."""


def first_line(error: BaseException) -> str:
    """The gist of another library's error, for quoting in ours."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def describe_error(error: BaseException) -> str:
    """An error's type and gist, as a result stores it."""
    return f"{type(error).__name__}: {first_line(error)[:500]}"
