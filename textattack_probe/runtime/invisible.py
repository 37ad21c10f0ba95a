"""Characters that take no room, made visible."""

import regex

# Emoji, and scripts whose letters join, need joiners and variation selectors.
_INVISIBLE = regex.compile(
    r"(?:(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}\d#*])\ufe0f\u200d?"
    r"|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])\u200d"
    r"|(?<=[\p{L}\p{M}])(?<![\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}\p{Inherited}])[\u200c\u200d])(*SKIP)(*FAIL)"
    r"|\p{Default_Ignorable_Code_Point}"
)
_LONG_RUN = regex.compile(r"\p{Default_Ignorable_Code_Point}{8,}")


def revealed(text: str) -> str:
    """The text with a mark such as `⟨U+200B⟩` in the place of each invisible character, or one for a long run."""
    if text.isascii():
        return text
    text = _LONG_RUN.sub(lambda run: f"⟨{len(run[0])} invisible characters, the first U+{ord(run[0][0]):04X}⟩", text)
    return str(_INVISIBLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text))


def without_invisible(text: str) -> str:
    return text if text.isascii() else str(_INVISIBLE.sub("", text))
