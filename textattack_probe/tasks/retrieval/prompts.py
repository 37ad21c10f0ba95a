"""What an encoder was trained to have in front of a question and of a passage."""

import re
from pathlib import Path

_BGE = "Represent this sentence for searching relevant passages: "
# These families need prompts, and their configs do not say so.
_FAMILIES = {
    r"(?<![a-z0-9])e5[-_](small|base|large)(?!.*instruct)": ("query: ", "passage: "),
    r"bge[-_](small|base|large)[-_]en": (_BGE, ""),
    r"nomic[-_]embed[-_]text": ("search_query: ", "search_document: "),
}
_BASE_MODEL = re.compile(r"^base_model:\s*(?:-\s*)?(\S+)", re.MULTILINE)


def prompts_of(encoder: object) -> tuple[str, str]:
    """Return the model's own prompts for a question and for a passage, or else those of its family."""
    own = getattr(encoder, "prompts", None) or {}
    usual = own.get(getattr(encoder, "default_prompt_name", None)) or ""
    query = own.get("query") or usual
    passage = next(filter(None, map(own.get, ("document", "passage", "corpus"))), "" if own.get("query") else usual)
    if query or passage:
        return query, passage
    names = _names_of(encoder).lower()
    return next((prompts for pattern, prompts in _FAMILIES.items() if re.search(pattern, names)), ("", ""))


def _names_of(encoder: object) -> str:
    """Return the name that it was loaded by and those of its base model, which a saved copy has in its card."""
    source = str(getattr(getattr(encoder, "tokenizer", None), "name_or_path", ""))
    names = [Path(source).name, str(getattr(getattr(encoder, "model_card_data", None), "base_model", ""))]
    if source and (card := Path(source, "README.md")).is_file():
        text = card.read_text(encoding="utf-8", errors="replace")
        names += [*_BASE_MODEL.findall(text), *re.findall(r"^# .*", text, re.MULTILINE)[:1]]
    return "\n".join(names)
