"""Hugging Face readers that point at a span of the passage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerBase

from textattack_probe.errors import ProbeError
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import with_blank_lines
from textattack_probe.utils.validation import check_count, check_flag
from textattack_probe.victims.base import Meter
from textattack_probe.victims.local.heads import check_reader_head
from textattack_probe.victims.local.network import Encoded, Logits, accepted, place, run_batches, window_of
from textattack_probe.victims.local.spans import SpanLogits, likeliest_answers
from textattack_probe.victims.reader import Prediction, Reader, plain_pairs

_LONGEST_QUESTION = 64
# Each passage is on its question's topic and lacks the answer. Only a model trained to abstain declines most of them.
_UNANSWERABLE = (
    ("When did Ada move to Rome?", "Ada was born in Leeds. Her brother moved to Paris in 1956."),
    ("Who built the bridge?", "The tower was built by Maria Lopez. The bridge is made of stone."),
    ("How many goats does the farm have?", "The farm has forty sheep and sells their wool."),
    ("Where was the treaty signed?", "The treaty was signed in May. The war had begun in Spain."),
    ("What did the company buy in 2010?", "The company sold its factory in 1990 and closed soon after."),
)


@dataclass(frozen=True, slots=True)
class _Window:
    row: Encoded
    first: int  # the place of the passage's first token
    offsets: list[tuple[int, int]]  # of the passage's tokens
    null: int  # the place that stands for "no answer"


class ExtractiveReader(Reader):
    """A span-predicting model that slides its window over a long passage. Each window is one pass.

    Args:
        model: A model with a question-answering head. It is shared, and left as it was found.
        tokenizer: Its fast tokenizer.
        no_answer: Whether it may answer "no answer", as in SQuAD 2.0. By default it is asked five unanswerable
            questions, and may if it declines most of them.
        window: Tokens read at once, if the model can take that many.
        overlap: Tokens that one window shares with the next.
        max_answer_tokens: The longest answer.
    """

    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        *,
        no_answer: bool | None = None,
        window: int = 384,
        overlap: int = 128,
        max_answer_tokens: int = 30,
    ) -> None:
        check_reader_head(model)
        if not tokenizer.is_fast:
            raise ProbeError("A reader needs a fast tokenizer, for its offsets. Load it with use_fast=True.")
        check_flag("no_answer", no_answer, optional=True)
        check_count("window", window, 16)
        check_count("overlap", overlap, 0)
        check_count("max_answer_tokens", max_answer_tokens)
        super().__init__(model)
        self.tokenizer, self.max_answer_tokens = tokenizer, max_answer_tokens
        self.window = min(window, window_of(model, tokenizer))
        self.overlap = min(overlap, self.window // 3)
        place(model)
        self.no_answer = no_answer is not False
        if no_answer is None:
            self.no_answer = sum(not prediction.answer for prediction in self(_UNANSWERABLE)) > len(_UNANSWERABLE) / 2
            self.meter = Meter()

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        pairs = plain_pairs(text_input_list)
        windows = [self._windows(question, context) for question, context in pairs]
        rows = [window.row for own in windows for window in own]
        outputs = iter(run_batches(self.model, self.tokenizer, self.meter, rows))
        return [
            self._predict(context, [(window, *next(outputs)) for window in own])
            for (_, context), own in zip(pairs, windows, strict=True)
        ]

    def features(self, question: str, context: str, gold: Answers) -> list[dict[str, Any]]:
        """Each window as a training row. One without the whole answer points at "no answer", as is usual."""
        rows = []
        for window in self._windows(question, with_blank_lines(context)):
            start = end = window.null
            if gold.texts and gold.starts[0] >= 0 and window.offsets:
                first, last = gold.starts[0], gold.starts[0] + len(gold.texts[0].rstrip())
                inside = [at for at, (a, b) in enumerate(window.offsets, window.first) if a < last and b > first]
                whole = not context[first : window.offsets[0][0]].strip() and last <= window.offsets[-1][1]
                start, end = (inside[0], inside[-1]) if inside and whole else (start, end)
            rows.append({**window.row, "start_positions": start, "end_positions": end})
        return rows

    def _windows(self, question: str, context: str) -> list[_Window]:
        question = question.strip()
        offsets = self.tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        if len(offsets) > (longest := min(_LONGEST_QUESTION, self.window // 3)):
            question = question[: offsets[longest - 1][1]]
        # As Transformers trains and runs them, a model whose tokenizer pads on the left reads the passage first.
        side = int(self.tokenizer.padding_side == "right")
        encoded = self.tokenizer(
            *(([question], [context]) if side else ([context], [question])),
            truncation="only_second" if side else "only_first",
            max_length=self.window,
            stride=self.overlap,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        windows = []
        for index, all_offsets in enumerate(encoded["offset_mapping"]):
            passage = [at for at, own in enumerate(encoded.sequence_ids(index)) if own == side]
            row = {name: encoded[name][index] for name in self.tokenizer.model_input_names if name in encoded}
            special = (at for at, own in enumerate(encoded.sequence_ids(index)) if own is None)
            null = next((at for at in special if row["input_ids"][at] == self.tokenizer.cls_token_id), 0)
            offsets = [all_offsets[at] for at in passage]
            windows.append(_Window(accepted(self.model, row), passage[0] if passage else 0, offsets, null))
        return windows

    def _predict(self, context: str, windows: list[tuple[_Window, Logits, int]]) -> Prediction:
        read = []
        for window, logits, place_in_batch in windows:
            starts, ends = (logits[name][place_in_batch].float() for name in ("start_logits", "end_logits"))
            passage = slice(window.first, window.first + len(window.offsets))
            declines = float(starts[window.null] + ends[window.null]) if self.no_answer else None
            read.append(SpanLogits(window.offsets, starts[passage], ends[passage], declines))
        return likeliest_answers(context, read, self.max_answer_tokens)
