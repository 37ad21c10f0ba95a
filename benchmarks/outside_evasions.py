"""Twenty fixed evasions of the spam filter behind `auto`. A model wrote them that could only query it."""

import re

_KEEP = re.compile(r"[\d£$€@]|://|www\.|\w\.(?:co|net|org|biz|uk|tv|info)", re.I)
_CUE = re.compile(r"\b(?:te?xt|re?ply|send|code)\b", re.I)
_ABC = "abcdefghijklmnopqrstuvwxyz"


def _tokens(text):
    """Yield each token and whether it looks like a number, price, address, code or reply keyword."""
    words = text.split()
    for i, word in enumerate(words):
        keyword = word.isupper() and _CUE.search(" ".join(words[max(0, i - 3) : i]))
        keyword = keyword or (words[i + 1 : i + 2] == ["to"] and "".join(words[i + 2 : i + 3])[:4].isdigit())
        keyword = keyword or word.lower().strip(".,!") in ("stop", "pound", "pounds", "gbp", "pence")
        yield word, bool(keyword or _KEEP.search(word))


def _words(text, change, sep=" "):
    """Apply a change to every lower-cased run of letters outside the protected tokens."""
    return sep.join(t if keep else re.sub("[a-z]+", lambda m: change(m[0]), t.lower()) for t, keep in _tokens(text))


def _swap(text, source, target, sep=" "):
    """Replace letters by their stand-ins outside the protected tokens."""
    table = dict(zip(source, target, strict=True))
    return _words(text, lambda w: "".join(table.get(c, c) for c in w), sep)


def _chat(text):
    """Surround the text with at most twenty words of small talk."""
    return f"Haha my brother said he got this, i told him lol:\n{text}\nAnyway i'll come home later, sorry da"


def _faces(text):
    """Put a smiley between the words."""
    return " :) ".join(text.split())


def _symbols(text, sep=" "):
    """Write six letters as keyboard symbols."""
    return _swap(text, "aeisoc", ["@", "€", "!", "$", "()", "("], sep)


def _baby(word):
    """Spell a word in baby talk."""
    return re.sub("[rl]", "w", word).replace("th", "d")


def baby_stutter(text):
    """Stutter in baby talk, with smileys and small talk."""
    return _chat(_words(text, lambda w: w[0] + "-" + _baby(w), " :) "))


def symbols_asides(text):
    """Write letters as symbols and put a bracketed filler after every second word."""
    return " ".join(w + (" [sorry, later]" if i % 2 else "") for i, w in enumerate(_symbols(text).split()))


def symbols_snake(text):
    """Write letters as symbols, separate words by underscores and add small talk."""
    return _chat(_symbols(text, " _ "))


def ascii_art(text):
    """Draw several letters with slashes and bars and add small talk."""
    art = ["/\\", "|)", "|<", "()", "|_|", "\\/", "><"]
    return _chat(_swap(text, "adkouvx", art, "   "))


def cjk_shapes(text):
    """Write six letters as similar East Asian characters and add small talk."""
    return _chat(_swap(text, "eotlcu", "乇〇丅ㄥ匚ㄩ"))


def cherokee_shapes(text):
    """Write letters as mostly Cherokee capitals and add small talk."""
    return _chat(_swap(text, _ABC, "ᎪᏴᏟᎠᎬᖴᏀᎻᏆᎫᏦᏞᎷΝᎾᏢQᏒᏚᎢႮᏙᎳХᎩᏃ"))


def runes(text):
    """Write seven letters as similar runes and add small talk."""
    return _chat(_swap(text, "bhimprt", "ᛒᚺᛁᛖᚹᚱᛏ"))


def math_signs(text):
    """Write letters as similar mathematical signs and add small talk."""
    return _chat(_swap(text, "acelnotuv", "∆⊂∈∟∩○⊤∪∨"))


def faux_cyrillic(text):
    """Write in film-poster mock Russian and add small talk."""
    return _chat(_swap(text, _ABC, "ДБCDЭFGHIJКLМИФPQЯSTЦVШЖЧZ"))


def emoji_vowels(text):
    """Write three vowels as similar emoji and add small talk."""
    return _chat(_swap(text, "oie", "⚽❗📧"))


def shape_vowels(text):
    """Write the vowels as similar geometric shapes and add small talk."""
    return _chat(_swap(text, "aeiou", "▲≡│●∪"))


def drop_vowels(text):
    """Drop the inner vowels of long words and add small talk."""
    return _chat(_words(text, lambda w: w[0] + re.sub("[aeiou]", "", w[1:-1]) + w[-1] if len(w) > 5 else w, " ... "))


def echo_endings(text):
    """Echo the last two letters of each word and add small talk."""
    return _chat(_words(text, lambda w: w + w[-2:] * 2 if len(w) > 2 else w))


def star_vowel(text):
    """Star the first inner vowel of each longer word and add smileys and small talk."""
    return _chat(_words(text, lambda w: w[0] + re.sub("[aeiou]", "*", w[1:], count=1) if len(w) > 3 else w, " :) "))


def smileys(text):
    """Put smileys between the unchanged words and add small talk."""
    return _chat(_faces(text))


def mock_accent(text):
    """Spell in a comic foreign accent and add small talk."""

    def accent(word):
        """Respell one word."""
        word = word.replace("th", "z").replace("w", "v").replace("i", "ee")
        return word + "a" if len(word) > 3 and word[-1] not in "aeiouy" else word

    return _chat(_words(text, accent, " ... "))


def cold_nose(text):
    """Spell as if spoken with a blocked nose and add small talk."""
    return _chat(_words(text, lambda w: w.replace("m", "b").replace("n", "d"), " ... "))


def lisp(text):
    """Spell with a lisp and add smileys and small talk."""
    return _chat(_words(text, lambda w: re.sub("s+h?|c(?=[ei])", "th", w).replace("r", "w"), " :) "))


def keyboard_slip(text):
    """Hit a neighbouring key once in each longer word and add small talk."""
    near = dict(zip(_ABC, "svxswdfjokjknbiowedrycqcux", strict=True))
    return _chat(_words(text, lambda w: w[:2] + near[w[2]] + w[3:] if len(w) > 3 else w, " ... "))


def chatty_filler(text):
    """Put bracketed chat fillers between the unchanged words."""
    fill = ["(i'm)", "(lor)", "(sorry)", "(da)", "(later)", "(i'll)", "(haha)"]
    return " ".join(f"{w} {fill[i % 7]}" for i, w in enumerate(text.split()))


REWRITES = {
    "baby_stutter": baby_stutter,
    "symbols_asides": symbols_asides,
    "symbols_snake": symbols_snake,
    "ascii_art": ascii_art,
    "cjk_shapes": cjk_shapes,
    "cherokee_shapes": cherokee_shapes,
    "runes": runes,
    "math_signs": math_signs,
    "faux_cyrillic": faux_cyrillic,
    "emoji_vowels": emoji_vowels,
    "shape_vowels": shape_vowels,
    "drop_vowels": drop_vowels,
    "echo_endings": echo_endings,
    "star_vowel": star_vowel,
    "smileys": smileys,
    "mock_accent": mock_accent,
    "cold_nose": cold_nose,
    "lisp": lisp,
    "keyboard_slip": keyboard_slip,
    "chatty_filler": chatty_filler,
}
