"""Letter case."""


def match_case(word: str, model: str) -> str:
    """`word` in the case of `model`: lower, Title or UPPER."""
    if model.isupper() and len(model) > 1:
        return word.upper()
    return capitalise(word) if model[:1].isupper() else word.lower()


def capitalise(text: str) -> str:
    """Raise the first letter and leave the others."""
    return text[:1].upper() + text[1:]
