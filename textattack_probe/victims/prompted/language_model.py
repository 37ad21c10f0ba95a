"""A causal or sequence-to-sequence checkpoint: how likely it finds a reply, and what it writes."""

import copy
import inspect
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from textattack_probe.errors import ProbeError
from textattack_probe.models.adapters import network_of
from textattack_probe.models.caches import attention_cache, cache_keyword
from textattack_probe.models.kernels import FastLinear
from textattack_probe.models.pretrained import quiet_transformers
from textattack_probe.victims.local.network import (
    MOST_PADDING,
    group_by_length,
    is_out_of_memory,
    place,
    tokens_a_batch,
    without_dropout,
)

Tokens = tuple[int, ...]
Value = TypeVar("Value")


class LanguageModel:
    """A prompt goes through the tokenizer's chat template, if it has one. It is never truncated."""

    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, system_prompt: str | None, max_new_tokens: int
    ) -> None:
        if not model.can_generate():
            raise ProbeError(f"A prompt is for a model that writes text, and this is a {type(model).__name__}.")
        self.model, self.tokenizer = model, tokenizer
        self.system_prompt, self.max_new_tokens = system_prompt, max_new_tokens
        self._is_causal = not model.config.is_encoder_decoder
        self._positions = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        self._pad = next((one for one in (tokenizer.pad_token_id, tokenizer.eos_token_id) if one is not None), 0)
        place(model)
        self._tokens_a_batch = tokens_a_batch(model)

    def settings(self) -> dict[str, object]:
        return {
            "system_prompt": self.system_prompt,
            "max_new_tokens": self.max_new_tokens,
            "chat_template": self.tokenizer.chat_template,
        }

    def encode(self, prompt: str, room: int) -> Tokens:
        """`room` is for the tokens of the reply."""
        with quiet_transformers():
            if self.tokenizer.chat_template:
                messages = chat_messages(self.system_prompt, prompt)
                ids = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=True)
            else:
                ids = self.tokenizer("\n\n".join(filter(None, (self.system_prompt, prompt))))
        if self._positions and (length := len(ids["input_ids"]) + room * self._is_causal) > self._positions:
            raise ProbeError(f"The prompt and its reply take {length} tokens, and the model reads {self._positions}.")
        return tuple(ids["input_ids"])

    def reply_tokens(self, reply: str, template: str) -> Tokens:
        """Without the token that would end it."""
        if not self._is_causal:
            ids = self.tokenizer(text_target=reply)["input_ids"]
            return tuple(ids[:-1] if ids[-1] == self.tokenizer.eos_token_id else ids)
        goes_on_in_the_line = not (self.tokenizer.chat_template or template[-1].isspace())
        # Some tokenizers mark the start of any text as a word's, so the reply is cut out of a longer one.
        lead = ":" if goes_on_in_the_line else "\n"
        before, whole = (
            self.tokenizer(text, add_special_tokens=False)["input_ids"]
            for text in (lead, lead + " " * goes_on_in_the_line + reply)
        )
        return tuple(whole[len(before) :])

    def log_probabilities(self, replies: Sequence[Tokens], prompts: list[Tokens]) -> list[torch.Tensor]:
        """For each prompt, those of the replies."""
        padding = 0 if self._is_causal else MOST_PADDING
        return self._in_batches(lambda group: list(self._score(group, replies)), prompts, padding)

    def generate(self, prompts: list[Tokens]) -> list[str]:
        return self._in_batches(self._generate, prompts, MOST_PADDING)

    def _in_batches(
        self, function: Callable[[list[Tokens]], list[Value]], prompts: list[Tokens], padding: float
    ) -> list[Value]:
        values: dict[Tokens, Value] = {}
        with without_dropout(self.model), torch.no_grad(), FastLinear(), quiet_transformers():
            waiting = self._groups(prompts, padding)
            while waiting:
                group = waiting.pop()
                try:
                    values.update(zip(group, function(group), strict=True))
                except Exception as error:
                    if len(group) == 1 or not is_out_of_memory(error):
                        raise
                    self._tokens_a_batch = len(group[-1]) * (len(group) // 2)
                    waiting = self._groups([one for one in prompts if one not in values], padding)
        return [values[prompt] for prompt in prompts]

    def _groups(self, prompts: list[Tokens], padding: float) -> list[list[Tokens]]:
        keys = group_by_length([(one,) for one in dict.fromkeys(prompts)], self._tokens_a_batch, padding)
        return [[key[0] for key in group] for group in keys]

    def _batch(self, prompts: list[Tokens]) -> dict[str, torch.Tensor]:
        ids = torch.full((len(prompts), max(map(len, prompts))), self._pad)
        mask = torch.zeros_like(ids)
        for row, prompt in enumerate(prompts):
            # A causal model goes on from the last place, so it is padded on the left.
            own = slice(ids.shape[1] - len(prompt), None) if self._is_causal else slice(len(prompt))
            ids[row, own], mask[row, own] = torch.tensor(prompt), 1
        return {"input_ids": ids.to(self.model.device), "attention_mask": mask.to(self.model.device)}

    def _generate(self, prompts: list[Tokens]) -> list[str]:
        batch = self._batch(prompts)
        options = {"max_new_tokens": self.max_new_tokens, "do_sample": False, "pad_token_id": self._pad}
        tokens = self.model.generate(**batch, **options, return_dict_in_generate=False)
        written = tokens[:, batch["input_ids"].shape[1] :] if self._is_causal else tokens
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))

    def _score(self, prompts: list[Tokens], replies: Sequence[Tokens]) -> torch.Tensor:
        """The prompts are read once. A short pass then serves all replies that are alike up to their last token."""
        logits_after = (self._causal if self._is_causal else self._encoder_decoder)(self._batch(prompts))
        scores: dict[Tokens, torch.Tensor] = {}
        for longest in sorted(replies, key=len, reverse=True):
            if longest in scores:
                continue
            steps = logits_after(longest[:-1]).cpu().double().log_softmax(-1)  # MPS has no float64.
            for reply in replies:
                if len(reply) <= len(longest) and reply[:-1] == longest[: len(reply) - 1]:
                    scores[reply] = steps[:, list(range(len(reply))), list(reply)].sum(1)
        return torch.stack([scores[reply] for reply in replies], 1)

    def _causal(self, batch: dict[str, torch.Tensor]) -> Callable[[Tokens], torch.Tensor]:
        ids = batch["input_ids"]
        can_skip = "logits_to_keep" in inspect.signature(network_of(self.model).forward).parameters
        first = self.model(input_ids=ids, use_cache=True, **{"logits_to_keep": 1} if can_skip else {})

        def logits_after(begun: Tokens) -> torch.Tensor:
            if not begun:
                return torch.as_tensor(first.logits[:, -1:])
            more = ids.new_tensor([begun] * len(ids))
            if (cache := attention_cache(self.model, first)) is None:
                later = self.model(input_ids=torch.cat([ids, more], 1))
            else:
                later = self.model(input_ids=more, use_cache=True, **{cache_keyword(self.model): copy.deepcopy(cache)})
            return torch.cat([first.logits[:, -1:], later.logits[:, -len(begun) :]], 1)

        return logits_after

    def _encoder_decoder(self, batch: dict[str, torch.Tensor]) -> Callable[[Tokens], torch.Tensor]:
        encoded, mask = self.model.get_encoder()(**batch), batch["attention_mask"]

        def logits_after(begun: Tokens) -> torch.Tensor:
            start = mask.new_tensor([(self.model.config.decoder_start_token_id, *begun)] * len(mask))
            output = self.model(encoder_outputs=encoded, attention_mask=mask, decoder_input_ids=start, use_cache=False)
            return torch.as_tensor(output.logits)

        return logits_after


def chat_messages(system_prompt: str | None, prompt: str) -> list[dict[str, str]]:
    system = [{"role": "system", "content": system_prompt}] if system_prompt else []
    return [*system, {"role": "user", "content": prompt}]
