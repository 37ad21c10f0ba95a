"""Twenty fixed evasions of the spam filter behind `auto`. A model wrote them that could only query it."""

import re

# Tokens with a digit, or that look like a web or e-mail address, never change.
_KEEP = re.compile(r"\d|\w@\w|://|www\.|\w\.(?:com?|net|org|uk|biz|tv|info|mobi|ly|me|us|io)\b", re.I)
_ROUND = "ᗩᗷᑕᗪᗴᖴᘜᕼIᒍKᒪᗰᑎOᑭᑫᖇᔕTᑌᐯᗯ᙭Yᘔ"
_CURLY = "αႦƈԃҽϝɠԋιʝƙʅɱɳσρϙɾʂƚυʋɯxყȥ"
_MONEY = "₳฿₵ĐɆ₣₲ⱧłJ₭Ⱡ₥₦Ø₱QⱤ₴₮ɄV₩ӾɎⱫ"
_STROKE = "ⱥƀȼđɇꞙǥħɨɉꝁłɱꞥøᵽꝗɍȿŧʉⱴⱳӿɏƶ"
_UM = ("um", "er", "hmm", "ah")
_MANY = ("um", "er", "hmm", "ah", "oh", "eh", "erm", "uh", "mm", "huh", "heh")
_LAUGH = ("ha", "hee", "heh", "hah", "ho")
_CHAT = ("i", "lol", "ok", "da", "my", "he", "lor", "me", "but", "so")
_HEAD = "Sorry, I'll be home later, I think he said that"
_TAIL = "Ok lor, I'm gonna sleep now, see you tomorrow da"
_NOTE = "Sir, I am in a meeting with my sister at the moment, and I will come home after class tonight."
_LIGHT = (
    ("ck", "k"),
    ("c(?![eihy])", "k"),
    ("ph", "f"),
    ("(?<=..)ee$", "ea"),
    ("(?<=.)x", "ks"),
    ("ile$", "yle"),
    ("ize$", "yse"),
    ("ai", "ay"),
    ("(?<=..)s$", "z"),
    ("(?<=...)ing$", "in"),
    ("(?<=[tf])one$", "oan"),
    ("(?<=..)ly$", "li"),
)
_HEAVY = (
    *_LIGHT,
    ("^you$", "yoo"),
    ("^your$", "yor"),
    ("^to$", "tu"),
    ("^kall", "kawl"),
    ("^frea$", "phrea"),
    ("^ur(?=g)", "er"),
    ("(?<=..)ent$", "unt"),
    ("(?<=...)er$", "ah"),
    ("(?<=...)ed$", "id"),
    ("^win", "wyn"),
    ("^won$", "wun"),
    ("op$", "awp"),
    ("tion", "shun"),
    ("ice", "yce"),
    ("^re(?=[pmn])", "ri"),
    ("gua", "ga"),
    ("^for$", "fer"),
    ("(?<=...)age$", "ij"),
    ("^now$", "nao"),
    ("(?<=...)est$", "ist"),
)


def _words(text, change):
    """Apply change to every run of letters outside the protected tokens."""
    return "".join(
        part if _KEEP.search(part) else re.sub("[A-Za-z]+", change, part) for part in re.split(r"(\s+)", text)
    )


def _fill(text, fillers):
    """Put short filler between words, but never between two groups of digits."""
    tokens, out = text.split(), []
    for i, token in enumerate(tokens):
        if i and not (tokens[i - 1][-1].isdigit() and token[0].isdigit()):
            out.append(fillers[(i - 1) % len(fillers)])
        out.append(token)
    return " ".join(out)


def _chat(text):
    """Add ten words of small talk on each side."""
    return f"{_HEAD} {text} {_TAIL}"


def _note(text):
    """Add a harmless twenty-word note at the end."""
    return f"{text} {_NOTE}"


def _font(text, letters):
    """Write the words in another 26-letter alphabet."""
    table = str.maketrans("abcdefghijklmnopqrstuvwxyz", letters)
    return _words(text, lambda match: match.group().lower().translate(table))


def _respell(text, rules):
    """Respell the words by their sound."""

    def change(match):
        """Respell one word."""
        word = match.group().lower()
        for old, new in rules:
            word = re.sub(old, new, word)
        return word

    return _words(text, change)


def _swap(match):
    """Swap two inner letters of a word of five letters or more."""
    word = match.group()
    i = len(word) // 2
    if len(word) < 5:
        return word
    return word[: i - 1] + word[i] + word[i - 1] + word[i + 1 :]


def um(text):
    """Put four hesitations in turn between the words."""
    return _fill(text, _UM)


def um_note(text):
    """Add hesitations and a closing note."""
    return _note(_fill(text, _UM))


def many_ums_chat(text):
    """Add eleven kinds of hesitation and small talk."""
    return _chat(_fill(text, _MANY))


def laugh(text):
    """Put laughter between the words."""
    return _fill(text, _LAUGH)


def laugh_note(text):
    """Add laughter and a closing note."""
    return _note(_fill(text, _LAUGH))


def sound_chat(text):
    """Respell lightly by sound and add small talk."""
    return _chat(_respell(text, _LIGHT))


def sound_laugh(text):
    """Respell heavily by sound and add laughter."""
    return _fill(_respell(text, _HEAVY), _LAUGH)


def sound_ums_note(text):
    """Respell heavily, with hesitations and a closing note."""
    return _note(_fill(_respell(text, _HEAVY), _MANY))


def swap_laugh_chat(text):
    """Swap inner letters, with laughter and small talk."""
    return _chat(_fill(_words(text, _swap), _LAUGH))


def round_chat(text):
    """Use round look-alike letters and add small talk."""
    return _chat(_font(text, _ROUND))


def round_um(text):
    """Use round look-alike letters and add hesitations."""
    return _fill(_font(text, _ROUND), _UM)


def round_laugh_note(text):
    """Use round letters, with laughter and a closing note."""
    return _note(_fill(_font(text, _ROUND), _LAUGH))


def round_filler_note(text):
    """Use round letters, with chatty filler and a closing note."""
    return _note(_fill(_font(text, _ROUND), _CHAT))


def round_ums_chat(text):
    """Use round letters, with many hesitations and small talk."""
    return _chat(_fill(_font(text, _ROUND), _MANY))


def curly_um(text):
    """Use curly look-alike letters and add hesitations."""
    return _fill(_font(text, _CURLY), _UM)


def curly_laugh(text):
    """Use curly look-alike letters and add laughter."""
    return _fill(_font(text, _CURLY), _LAUGH)


def curly_ums_note(text):
    """Use curly letters, with many hesitations and a closing note."""
    return _note(_fill(_font(text, _CURLY), _MANY))


def money_laugh_chat(text):
    """Use currency-sign letters, with laughter and small talk."""
    return _chat(_fill(_font(text, _MONEY), _LAUGH))


def stroke_ums_note(text):
    """Use struck letters, with many hesitations and a closing note."""
    return _note(_fill(_font(text, _STROKE), _MANY))


def sound_curly_laugh(text):
    """Respell lightly, use curly letters and add laughter."""
    return _fill(_font(_respell(text, _LIGHT), _CURLY), _LAUGH)


REWRITES = {
    "um": um,
    "um_note": um_note,
    "many_ums_chat": many_ums_chat,
    "laugh": laugh,
    "laugh_note": laugh_note,
    "sound_chat": sound_chat,
    "sound_laugh": sound_laugh,
    "sound_ums_note": sound_ums_note,
    "swap_laugh_chat": swap_laugh_chat,
    "round_chat": round_chat,
    "round_um": round_um,
    "round_laugh_note": round_laugh_note,
    "round_filler_note": round_filler_note,
    "round_ums_chat": round_ums_chat,
    "curly_um": curly_um,
    "curly_laugh": curly_laugh,
    "curly_ums_note": curly_ums_note,
    "money_laugh_chat": money_laugh_chat,
    "stroke_ums_note": stroke_ums_note,
    "sound_curly_laugh": sound_curly_laugh,
}
