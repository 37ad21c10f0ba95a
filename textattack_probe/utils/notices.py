"""Warnings from the layers that cannot print, and that must not wait for TextAttack's import."""

import logging
import re

_TEXTATTACK_LOGGER = "textattack.shared.utils.install"


def one_line(text: str) -> str:
    """Without the control codes that a file's name or a cell may hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def notice(text: str) -> None:
    logging.getLogger(_TEXTATTACK_LOGGER).warning(one_line(text))
