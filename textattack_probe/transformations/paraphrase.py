"""A text in a language model's words."""

from collections.abc import Iterable

import regex
from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.rewordings.paraphrases import part_to_rewrite
from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.victims.writer import open_writer

# A model that decodes greedily gives one text for each of these.
WAYS = ("in other words", "more casually", "more formally", "in simpler words", "with another order of words")
_PROMPT = (
    "Rewrite this text {way}. Keep its meaning exactly, and do not answer it. Reply with the new text alone."
    "\n\nText: {text}"
)
_WRAPPED = regex.compile(r"""(?i)(?:(?:new |rewritten )?text: *)?(?:["“](?P<text>[^"“”]+)["”]|(?P<text>.+))""")


class Paraphrase(Transformation):
    """Asks a prompted model for a few paraphrases. Nothing here checks that they keep the meaning.

    Args:
        writer: A checkpoint, `openai:NAME` or a URL, with any `^options`.
    """

    def __init__(self, writer: str) -> None:
        self.writer = writer

    def write(self, text: str) -> list[str]:
        """Return the distinct paraphrases, without the line that announces one or the quotes around it."""
        written = []
        for reply in open_writer(self.writer)([_PROMPT.format(way=way, text=text) for way in WAYS]):
            lines = (line.strip() for line in reply.splitlines() if not line.rstrip().endswith(":"))
            if found := _WRAPPED.fullmatch(next(filter(None, lines), "")):
                written.append(found["text"])
        return list(dict.fromkeys(written))

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        part = part_to_rewrite(columns := columns_of(current_text))
        written = self.write(part.read(columns)) if part.end else []
        return [apply_edit(current_text, part.replace(new)) for new in written]

    def extra_repr_keys(self) -> list[str]:
        return ["writer"]
