"""What a prompted model's reply means: a class, an answer, or neither."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import label_key

_THOUGHT = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
_OPENS_THOUGHT = rf"[<◁]{_THOUGHT}[>▷]|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis"
_CLOSES_THOUGHT = rf"[<◁]/{_THOUGHT}[>▷]|\[/THINK\]|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>"
_THINKING = re.compile(rf"(?is)(?:{_OPENS_THOUGHT}).*?(?:{_CLOSES_THOUGHT}|(?P<cut>\Z))")
# Some chat templates open the thought in the prompt, so that the reply only closes it.
_OPENED_IN_THE_PROMPT = re.compile(rf"(?is)\A.*(?:{_CLOSES_THOUGHT})")
_REFUSAL = re.compile(
    r"(?i)\b(?:I(?: am|['’]m)? (?:can ?not|can['’]t|won['’]t|will not|do(?: not|n['’]t) know|unable|not able|not sure)"
    r"|as an AI|unanswerable|no answer|not enough information|(?:impossible|hard|unable) to (?:tell|say|determine)"
    r"|cannot be (?:determined|answered)|(?:context|passages?|text|documents?)(?: provided| given)? "
    r"do(?:es)?(?: not|n['’]t) (?:say|mention|contain|provide|state))\b"
)
_APOLOGY = re.compile(r"(?i)\W*(?:(?:I(?: am|['’]m) )?sorry|I apologi[sz]e|unfortunately)\W*(?:but\b)?")
_GOES_ON = re.compile(r"(?i)\b(?:but|however|although|though)\b|[.!?]\s+\S.*\S", re.DOTALL)
_DECORATION = r"""[ \t*_`#"'“”‘’(\[\])<>-]*"""
_STARTS_A_FIELD = re.compile(rf"(?:\A|[\n:=]){_DECORATION}\Z")
_ENDS_A_FIELD = re.compile(rf"{_DECORATION}(?:\Z|[\r\n.!,;}}])")
_NEGATED_BEFORE = re.compile(r"(?i)(?:\b(?:not|no|never|neither|nor|non|whether|if)|n['’]t)(?:\W+\w+){0,3}\W+\Z")
_NEGATED_AFTER = re.compile(r"(?i)\W*[:=?]\W*(?:no|false|0)\b")
_CLAUSE_END = re.compile(r"[.!?;\n]|\bbut\b")
_PHRASE_END = re.compile(r"(?i)[,.!;\n]|\b(?:and|but|so|therefore|thus|hence|because|since)\b")
_DOUBT = r"\b(?:not|never|cannot|unlikely|improbable|doubtful|hardly|might|may|could|maybe|perhaps)\b|n['’]t\b"
_DOUBTED_BEFORE = re.compile(
    rf"(?i){_DOUBT}|\b(?:no|nothing|none|without|unlike|unless|possibl[ey]|unsure|unclear|than|instead of|far from"
    r"|free (?:of|from)|(?:low|little|small) (?:chance|risk|probability|likelihood)|less likely)\b"
)
_DOUBTED_AFTER = re.compile(
    rf"(?i)\W*(?:\w+\W+){{0,2}}\w*(?:{_DOUBT}|\b(?:usually|often|typically|normally|generally|tends?|would|absent)\b)"
    r"|\W*(?:probability|likelihood|chance|risk|score|free)\b"
)
_DISBELIEF = re.compile(r"(?i)(?:\bnot|n['’]t) (?:\w+ )?(?:think|believe|say|consider|call)\b|(?<!no )\bdoubt\b")
_GIVES_A_VERDICT = re.compile(
    r"(?i)(?:\b(?:is|are|was|be|as|it|this|seems?|looks?|sounds?|say|so|therefore|thus|hence|overall)\b|['’]s\b|:)"
)
# As part of a sentence, these are seldom meant as a class.
_EVERYDAY_WORDS = {"yes", "no", "a", "i", "none", "other"}
_ANSWER_KEYS = ("label", "class", "answer", "category", "prediction")


@dataclass(frozen=True, slots=True)
class Mention:
    """A class, and where the reply names it if that can be told."""

    label: int
    start: int = 0
    end: int = 0


def without_thoughts(reply: str) -> str:
    """Return the reply with spaces in place of the model's thoughts, so that the rest keeps its offsets."""
    for pattern in (_THINKING, _OPENED_IN_THE_PROMPT):
        reply = pattern.sub(lambda thought: " " * len(thought[0]), reply)
    return reply


def check_finished(reply: str) -> None:
    """Refuse a reply that ends while the model is still thinking. It is neither an answer nor an abstention."""
    is_cut = any(thought["cut"] is not None for thought in _THINKING.finditer(reply))
    if is_cut and not without_thoughts(reply).strip():
        raise ProbeError("The reply was cut off while the model was thinking. Allow more, as with --max-new-tokens.")


def begins_with_class(reply: str, labels: Sequence[str]) -> bool:
    """Tell whether a reply gives its class first, so that what follows cannot change it."""
    text = without_thoughts(reply)
    mention = label_in(text, labels)
    if mention is None or re.search(r"\w", text[: mention.start]):
        return False
    return _is_a_field(text, mention, _mentions(text, labels))


def label_in(reply: str, labels: Sequence[str]) -> Mention | None:
    """Return the class that a reply gives, or None for a refusal and for a reply that names no class or several."""
    text = without_thoughts(reply)
    mentions = _mentions(text, labels)
    if (fields := _json_object(text)) is not None:
        return _from_json(fields, mentions, labels)
    stated = [one for one in mentions if _is_a_field(text, one, mentions)]
    if stated and (not re.search(r"\w", text[: stated[0].start]) or _agree(stated)):
        declines = _REFUSAL.search(text) and label_key(labels[stated[0].label]) in _EVERYDAY_WORDS
        return None if declines else stated[0]
    if stated or _REFUSAL.search(text):
        return None
    meant = [one for one in mentions if label_key(labels[one.label]) not in _EVERYDAY_WORDS]
    meant = [one for one in meant if not _is_negated(text, one)]
    return next((one for one in meant if _is_asserted(text, one)), None) if _agree(meant) else None


def answer_in(reply: str) -> str:
    """Return a reader's answer, or "" for a refusal. One that goes on after its doubts may still hold an answer."""
    check_finished(reply)
    text = without_thoughts(reply).strip()
    if (fields := _json_object(text)) is not None and "answer" in fields:
        text = "" if fields["answer"] is None else str(fields["answer"]).strip()
    plain = text[apology.end() :] if (apology := _APOLOGY.match(text)) else text
    return "" if _REFUSAL.search(plain) and not _GOES_ON.search(plain) else text


@cache
def _pattern(labels: tuple[str, ...]) -> re.Pattern[str]:
    """The longest names come first, so that `not toxic` is found before `toxic`."""
    names = {n: r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", one.strip()))) for n, one in enumerate(labels)}
    groups = "|".join(f"(?P<class{n}>{names[n]})" for n in sorted(names, key=lambda n: -len(labels[n])))
    return re.compile(rf"(?<![^\W_])(?<!\w-)(?<!\d\.)(?:{groups})(?![^\W_]|-\w|\.\d)", re.IGNORECASE)


def _mentions(text: str, labels: Sequence[str]) -> list[Mention]:
    matches = _pattern(tuple(labels)).finditer(text)
    return [Mention(int(str(match.lastgroup).removeprefix("class")), *match.span()) for match in matches]


def _agree(mentions: Sequence[Mention]) -> bool:
    return len({one.label for one in mentions}) == 1


def _is_a_field(text: str, mention: Mention, mentions: Sequence[Mention]) -> bool:
    """Tell whether a class stands alone, as in `Positive.` or `Sentiment: positive`, and not in a list of classes."""
    listed = any(re.fullmatch(r",\s*(?:or\s+)?", text[mention.end : other.start]) for other in mentions)
    alone = _STARTS_A_FIELD.search(text[: mention.start]) and _ENDS_A_FIELD.match(text, mention.end)
    return bool(alone) and not listed


def _is_negated(text: str, mention: Mention) -> bool:
    clause = _CLAUSE_END.split(text[: mention.start])[-1]
    return bool(_NEGATED_BEFORE.search(clause) or _NEGATED_AFTER.match(text, mention.end))


def _is_asserted(text: str, mention: Mention) -> bool:
    """Tell whether a sentence says that the text is of this class, without a hedge and not as a remark on the class."""
    before, after = text[: mention.start], text[mention.end :]
    phrase_before, phrase_after = _PHRASE_END.split(before)[-1], _PHRASE_END.split(after)[0]
    if _DOUBTED_BEFORE.search(phrase_before) or _DOUBTED_AFTER.match(phrase_after):
        return False
    if _DISBELIEF.search(_CLAUSE_END.split(before)[-1]):
        return False
    # A later sentence may only explain a verdict that was given in other words, as in `Fine. Spam has links.`
    *earlier, sentence = re.split(r"[.!;\n]", before.strip(" \n"))
    return not earlier or not re.search(r"\w", phrase_after) or bool(_GIVES_A_VERDICT.search(sentence))


def _json_object(text: str) -> dict[str, object] | None:
    try:
        fields: dict[str, object] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        return None
    return fields


def _from_json(fields: dict[str, object], mentions: Sequence[Mention], labels: Sequence[str]) -> Mention | None:
    """Read the class from `{"label": "spam"}`, `{"spam": false}` or `{"spam": 0.1, "ham": 0.9}`."""
    keys = list(map(label_key, labels))
    values = [value for name, value in fields.items() if label_key(name) in _ANSWER_KEYS] or fields.values()
    if named := {keys.index(key) for value in values if (key := label_key(value).rstrip(".")) in keys}:
        label = named.pop()
        return None if named else next((one for one in mentions if one.label == label), Mention(label))
    numbers = {label_key(name): value for name, value in fields.items() if isinstance(value, int | float)}
    shares = {keys.index(key): value for key, value in numbers.items() if key in keys and 0 <= value <= 1}
    if len(shares) == 1 and len(labels) == 2:
        [(label, share)] = shares.items()
        return Mention(label if share >= 0.5 else 1 - label)
    best = [label for label, share in shares.items() if share == max(shares.values()) > 0]
    return Mention(best[0]) if len(best) == 1 else None
