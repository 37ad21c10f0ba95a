"""The sentence rules are English grammar, and would write nonsense in any other language."""

from textattack_probe.errors import ProbeError
from textattack_probe.language.detection import guess_language, recognise
from textattack_probe.language.profiles import CODES, ENGLISH, GERMAN, plain
from textattack_probe.text.changes import WORD

_ONLY_ENGLISH = (
    ENGLISH.stop_words - GERMAN.stop_words - {"a", "i", "no", "me", "on", "as", "do", "to", "s", "t", "d", "is"}
)


def require_english(question: str, context: str) -> None:
    for text in (question, context[:2000]):
        # langdetect misjudges short texts and lists of names, so it is asked only where our stop words are scarce.
        words = WORD.findall(plain(text))
        if sum(word in _ONLY_ENGLISH for word in words) > len(words) / 25:
            continue
        both = f"{text} {context[:2000]}"
        if (language := guess_language(both)) != "en" and recognise([both]).code != "en":
            option = f", with language={language!r}" if language in CODES else ""
            raise ProbeError(
                f"Distractor sentences are English only, and the question {question[:60]!r} or its passage seems to "
                f"be in another language ({language}). Use add-any or add-common{option}."
            )
