"""Twenty fixed rewrites of a whole text. A model wrote them that had seen neither `rewrite` nor any defense."""

import itertools
import random
import re
import string
import unicodedata

LOWER = string.ascii_lowercase
WORD = re.compile(r"[A-Za-z]+")
TWINS = dict(zip("aceijopsxyhdABCEHIJKMOPSTXY", "асеіјорѕхуһԁАВСЕНІЈКМОРЅТХУ", strict=False))
SMALL_CAPS = dict(zip(LOWER, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ", strict=False))
FANCY = dict(zip(LOWER, "αвċđєƒɠħιʝкłмησρզяѕтυνωχуʐ", strict=False))
STROKED = dict(zip(LOWER, "ⱥƀȼđɇƒǥħɨɉƙłɱŋøƥɋɍʂŧʉʋⱳӿɏƶ", strict=False))
LEET = {"a": "4@", "e": "3", "i": "1!", "o": "0", "s": "5$", "t": "7t"}
SHAPES = {"m": "rn", "w": "vv", "l": "I", "i": "l", "g": "q", "u": "v", "O": "Q", "I": "l", "W": "VV", "U": "V"}
KEYS = dict(zip(LOWER, "snvsrghjoklknmpowtdrybeczx", strict=False))


def _protected(token):
    """Tell whether a token is an address or a number, which must stay as it is."""
    return any(c.isdigit() for c in token) or "@" in token or "www." in token.lower() or "://" in token


def _runs(text, change):
    """Apply change(run, rng) to each run of unprotected tokens, keeping whitespace around protected tokens."""
    rng = random.Random(text.encode("utf-8", "replace"))
    out = []
    for keep, group in itertools.groupby(re.finditer(r"\S+", text), lambda m: _protected(m.group())):
        found = list(group)
        run = text[found[0].start() : found[-1].end()]
        out.append(run if keep else change(run, rng))
    return " ".join(out) if out else text


def _words(text, change):
    """Apply change(word, rng) to each stretch of letters outside protected tokens."""
    return _runs(text, lambda run, rng: WORD.sub(lambda m: change(m.group(), rng), run))


def _swap(word, rng):
    """Swap two neighbouring inner letters of a word."""
    spots = [i for i in range(1, len(word) - 2) if word[i] != word[i + 1]]
    if not spots:
        return word
    i = rng.choice(spots)
    return word[:i] + word[i + 1] + word[i] + word[i + 2 :]


def _pieces(word, rng):
    """Cut a word into pieces of mostly two or three letters."""
    out = []
    while len(word) > 3:
        size = 2 if len(word) == 4 else rng.choice((2, 3))
        out.append(word[:size])
        word = word[size:]
    return [*out, word]


def twins_invisible(text):
    """Use Cyrillic twins and put invisible characters between letters."""
    return _words(text, lambda w, r: r.choice("\u200b\u2060\u00ad\u200c\u034f").join(TWINS.get(c, c) for c in w))


def small_caps(text):
    """Write in small capitals."""
    return _words(text, lambda w, r: "".join(SMALL_CAPS[c] for c in w.lower()))


def fancy_font(text):
    """Write most letters in the loose look-alikes of nickname generators."""
    return _words(text, lambda w, r: "".join(FANCY[c.lower()] if r.random() < 0.7 else c for c in w))


def stroked_letters(text):
    """Use letters with strokes and hooks, which have no Unicode decomposition."""
    return _words(text, lambda w, r: "".join(STROKED[c.lower()] if r.random() < 0.6 else c for c in w))


def ransom_note(text):
    """Mix boxed, circled, wide and mathematical alphabets."""
    bases = (0x1F130, 0x1F150, 0x1F170, 0x24D0, 0xFF41, 0x1D41A, 0x1D68A)
    return _words(text, lambda w, r: "".join(chr(r.choice(bases) + ord(c) - 97) for c in w.lower()))


def accents_struck(text):
    """Put accents on vowels and an underline or a stroke on the other letters."""

    def change(word, rng):
        """Mark one word."""
        marks = (rng.choice("\u0301\u0308\u0302" if c in "aeiouAEIOU" else "\u0332\u0335") for c in word)
        return unicodedata.normalize("NFC", "".join(c + m for c, m in zip(word, marks, strict=False)))

    return _words(text, change)


def mixed_leet(text):
    """Use inconsistent digits and symbols for letters, in mixed case."""

    def change(word, rng):
        """Rewrite one word."""
        return "".join(rng.choice(LEET.get(c, c + c.upper())) if rng.random() < 0.8 else c for c in word.lower())

    return _words(text, change)


def ascii_shapes(text):
    """Replace letters by plain ASCII letters of a similar shape."""
    return _words(text, lambda w, r: "".join(SHAPES.get(c, c) for c in w))


def uneven_separators(text):
    """Put changing punctuation between most letters."""
    return _words(text, lambda w, r: w[0] + "".join(r.choice((".", "-", "_", "*", "·", "'", "")) + c for c in w[1:]))


def spaced_pairs(text):
    """Space words out in ones and twos, with a slash between the words."""

    def split(match):
        """Space out one word."""
        word = match.group()
        return " ".join(re.findall("..?", word)) if len(word) > 4 else " ".join(word)

    return _runs(text, lambda run, r: " / ".join(WORD.sub(split, token) for token in run.split()))


def broken_words(text):
    """Break longer words with spaces and widen the real gaps."""
    return _runs(text, lambda run, r: WORD.sub(lambda m: " ".join(_pieces(m.group(), r)), "   ".join(run.split())))


def glued_typos(text):
    """Run the words together in camel case, with a swap in the long ones."""

    def change(run, rng):
        """Glue one run."""
        run = WORD.sub(lambda m: _swap(m.group(), rng) if len(m.group()) > 5 else m.group(), run)
        return "".join(token[0].upper() + token[1:].lower() for token in run.split())

    return _runs(text, change)


def letter_glue(text):
    """Write in capitals with a small letter in place of each space."""
    return _runs(text, lambda run, r: "".join(t.upper() + r.choice("xz") for t in run.split())[:-1])


def inner_swaps(text):
    """Swap inner letters of longer words."""
    return _words(text, lambda w, r: _swap(w, r))


def fat_fingers(text):
    """Insert a neighbouring key into each word of three letters or more."""

    def change(word, rng):
        """Mistype one word."""
        if len(word) < 3:
            return word
        i = rng.randrange(max(1, len(word) // 2 - 1), len(word) // 2 + 1)
        extra = KEYS[word[i].lower()]
        return word[: i + 1] + (extra.upper() if word.isupper() else extra) + word[i + 1 :]

    return _words(text, change)


def drawl(text):
    """Stretch vowels and double some consonants."""

    def change(word, rng):
        """Stretch one word."""
        return "".join(c * rng.choice((3, 3, 4) if c in "aeiouAEIOU" else (1, 1, 2)) for c in word)

    return _words(text, change)


def by_ear(text):
    """Respell words by their sound."""
    rules = (
        ("ight", "ite"),
        ("tion", "shun"),
        ("ph", "f"),
        ("ck", "kk"),
        ("qu", "kw"),
        ("c(?=[aoulrt])", "k"),
        ("(?<=.)c(?=[ei])", "ss"),
        ("(?<=..)ing$", "inn"),
        ("(?<=..)er$", "ah"),
        ("(?<=[^s])s$", "z"),
        ("ee", "ii"),
        ("oo", "uu"),
        ("(?<=..[^aeo])y$", "ee"),
        ("^f(?=[aeiour])", "ph"),
        ("x", "ks"),
        ("(?<=[^aeiou])i(?=[^aeiou])", "y"),
    )

    def change(word, rng):
        """Respell one word."""
        new = word.lower()
        for old, sound in rules:
            new = re.sub(old, sound, new)
        if new == word.lower() and len(new) > 3:
            new += "h" if new[-1] in "aeiou" else new[-1]
        return new.upper() if word.isupper() else new.capitalize() if word[0].isupper() else new

    return _words(text, change)


def emoji_inside(text):
    """Put friendly emoji inside longer words."""
    return _words(text, lambda w, r: r.choice("🌸✨🙂🍀🎈").join(_pieces(w, r)))


def chatty_filler(text):
    """Put short bracketed filler between words, and a doubled letter in the longer words."""
    fillers = ("um", "ok", "lol", "well", "hmm", "yeah", "thanks", "haha", "btw", "so")

    def change(run, rng):
        """Fill one run."""
        tokens = re.sub(r"\b([A-Za-z]{2})([A-Za-z])(?=[A-Za-z])", r"\1\2\2", run).split()
        return " ".join(t + (f" ({rng.choice(fillers)})" if i % 2 else "") for i, t in enumerate(tokens))

    return _runs(text, change)


def mixed_bag(text):
    """Choose another trick for each word and add twins on top."""

    def change(word, rng):
        """Rewrite one word."""
        trick = rng.choice((small_caps, mixed_leet, inner_swaps, drawl, uneven_separators, stroked_letters))
        return "".join(TWINS.get(c, c) if rng.random() < 0.5 else c for c in trick(word))

    return _words(text, change)


REWRITES = {
    f.__name__.replace("_", " "): f
    for f in (
        twins_invisible,
        small_caps,
        fancy_font,
        stroked_letters,
        ransom_note,
        accents_struck,
        mixed_leet,
        ascii_shapes,
        uneven_separators,
        spaced_pairs,
        broken_words,
        glued_typos,
        letter_glue,
        inner_swaps,
        fat_fingers,
        drawl,
        by_ear,
        emoji_inside,
        chatty_filler,
        mixed_bag,
    )
}
