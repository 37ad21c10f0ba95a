"""BiDAF (Seo et al., 2016) and Match-LSTM (Wang and Jiang, 2016), small enough to train on one core.

Each takes a padded batch of questions and one of passages, and returns the logits of the answer's first and last word.
"""

import torch
from torch import Tensor, nn

from .words import SharedDropout, WordLayer, is_word

_NEVER = -1e9


def backwards(states: Tensor, mask: Tensor) -> Tensor:
    """Reverse each text's words and leave its padding at the end, where it cannot change a score."""
    places = torch.arange(mask.shape[1], device=mask.device)
    order = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
    order += mask.shape[1] * torch.arange(len(mask), device=mask.device)[:, None]
    return states.flatten(0, 1).index_select(0, order.flatten()).view_as(states)


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    return logits.masked_fill(~mask, _NEVER)


class BiLSTM(nn.Module):
    """Two plain LSTMs, since PyTorch's fused CPU kernel does not take packed sequences. It keeps its input's size."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = SharedDropout(dropout)
        self.rightward, self.leftward = (nn.LSTM(size, size // 2, batch_first=True) for _ in range(2))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = self.dropout(states)
        leftward = backwards(self.leftward(backwards(states, mask))[0], mask)
        return torch.cat([self.rightward(states)[0], leftward], -1)


class BiDAF(nn.Module):
    """Attention from the passage to the question and back, two modelling layers, and one more for the answer's end."""

    def __init__(self, table: Tensor, hidden: int, dropout: float) -> None:
        super().__init__()
        size = 2 * hidden
        self.words = WordLayer(table, size, dropout)
        self.highway = nn.Linear(size, 2 * size)
        self.context, self.first, self.second, self.ending = (BiLSTM(size, dropout / 2) for _ in range(4))
        self.similarity = nn.Parameter(torch.randn(3, size) / size**0.5)
        self.merge = nn.Linear(4 * size, size)
        self.start, self.end = nn.Linear(2 * size, 1), nn.Linear(2 * size, 1)

    def forward(self, question: Tensor, passage: Tensor) -> tuple[Tensor, Tensor]:
        in_question, mask = is_word(question), is_word(passage)
        asked, told = self.words(question, passage)
        asked, told = self._encode(asked, in_question), self._encode(told, mask)
        of_told, of_asked, of_both = self.similarity
        similarity = told @ (asked * of_both + of_told).mT + (asked @ of_asked)[:, None]
        similarity = masked(similarity, in_question[:, None])
        to_question = similarity.softmax(2) @ asked
        to_passage = masked(similarity.amax(2), mask).softmax(1)[:, None] @ told
        merged = told + self.merge(torch.cat([told, to_question, told * to_question, told * to_passage], -1)).relu()
        modelled = self.first(merged, mask)
        modelled = modelled + self.second(modelled, mask)
        starts = self.start(torch.cat([merged, modelled], -1))
        ends = self.end(torch.cat([merged, modelled + self.ending(modelled, mask)], -1))
        return masked(starts[..., 0], mask), masked(ends[..., 0], mask)

    def _encode(self, words: Tensor, mask: Tensor) -> Tensor:
        gate, change = self.highway(words).chunk(2, -1)
        words = torch.lerp(words, change.relu(), gate.sigmoid())
        return self.context(words, mask) + words / 4


class MatchLayer(nn.Module):
    """An LSTM over the passage whose last state steers its attention to the question. Both directions step together."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        keys = hidden // 2
        self.question_keys, self.passage_keys = nn.Linear(size, keys), nn.Linear(size, keys, bias=False)
        self.state_keys, self.attention = nn.Linear(hidden, keys, bias=False), nn.Linear(keys, 1, bias=False)
        self.passage_gates = nn.ModuleList(nn.Linear(size, 4 * hidden) for _ in range(2))
        self.gates = nn.Parameter(torch.randn(2, size + hidden, 4 * hidden) / (3 * (size + hidden)) ** 0.5)

    def forward(self, asked: Tensor, in_question: Tensor, told: Tensor, mask: Tensor) -> Tensor:
        both = told, backwards(told, mask)
        keys = torch.stack([self.passage_keys(words) for words in both])
        gates = torch.stack([layer(words) for layer, words in zip(self.passage_gates, both, strict=True)])
        question_keys = self.question_keys(asked)[:, None]
        padding = masked(torch.zeros_like(asked[:, None, :, 0]), in_question[:, None])
        state = cell = told.new_zeros(2, len(told), self.state_keys.in_features)
        states = []
        for word_key, word_gates in zip(keys.unbind(2), gates.unbind(2), strict=True):
            key = (word_key + self.state_keys(state)).transpose(0, 1)[:, :, None]
            weights = (self.attention((question_keys + key).tanh())[..., 0] + padding).softmax(-1)
            read = torch.cat([weights.bmm(asked).transpose(0, 1), state], -1)
            write, keep, show, new = word_gates.baddbmm(read, self.gates).sigmoid().chunk(4, -1)
            cell = keep * cell + write * (2 * new - 1)
            state = show * cell.tanh()
            states.append(state)
        rightward, leftward = torch.stack(states, 2)
        return torch.cat([rightward, backwards(leftward, mask)], -1)


class MatchLSTM(nn.Module):
    """The boundary model: a match layer, and a pointer that takes one step for each end of the answer."""

    def __init__(self, table: Tensor, hidden: int, dropout: float) -> None:
        super().__init__()
        size = 2 * hidden
        self.words = WordLayer(table, size, dropout)
        self.context, self.gather = BiLSTM(size, dropout / 2), BiLSTM(size, dropout / 2)
        self.match = MatchLayer(size, hidden)
        self.pointer = nn.LSTMCell(size, hidden)
        self.word_keys, self.state_keys = nn.Linear(size, hidden), nn.Linear(hidden, hidden)
        self.start, self.end = nn.Linear(hidden, 1), nn.Linear(hidden, 1)

    def forward(self, question: Tensor, passage: Tensor) -> tuple[Tensor, Tensor]:
        in_question, mask = is_word(question), is_word(passage)
        asked, told = self.words(question, passage)
        asked, told = self.context(asked, in_question) + asked / 4, self.context(told, mask) + told / 4
        matched = self.match(asked, in_question, told, mask)
        matched = matched + self.gather(matched, mask)
        keys = self.word_keys(matched)
        starts = masked(self.start(keys.tanh())[..., 0], mask)
        state, _ = self.pointer((starts.softmax(1)[:, None] @ matched)[:, 0])
        return starts, masked(self.end((keys + self.state_keys(state)[:, None]).tanh())[..., 0], mask)


NETWORKS = {"bidaf": BiDAF, "match-lstm": MatchLSTM}
