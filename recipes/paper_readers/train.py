"""Train BiDAF or Match-LSTM on one core. The same command goes on from the last checkpoint.

python -m recipes.paper_readers.train bidaf squad/train.json --out runs/bidaf
textattack-probe check runs/bidaf/model.py:model squad/dev.json
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import mean

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModel, AutoTokenizer

from textattack_probe import ProbeError, load_dataset
from textattack_probe.datasets.rows import Example
from textattack_probe.utils.digests import digest

from .networks import NETWORKS
from .reader import CHECKPOINT, load
from .words import WORD, Vocabulary, padded, principal_components

MOST_MINUTES = 90
_VECTOR_SIZE = 128
_BATCH = 32
_LONGEST_QUESTION = 24
_FIRST_WINDOW, _LAST_WINDOW = 32, 160
_RATE, _WARM_UP, _COOLING_SHARE = 5e-3, 30, 0.6
_STEPS_A_CHECKPOINT = 100
_MODEL_FILE = '''"""The trained reader, for model.py:model and for TextAttack's --model-from-file."""

import sys
from pathlib import Path

sys.path.append({recipes!r})
from paper_readers.reader import load

model = load(Path(__file__).parent)
'''


@dataclass(frozen=True)
class Settings:
    network: str
    embeddings: str = "distilbert/distilbert-base-uncased"
    steps: int = 3500
    hidden: int = 48
    dropout: float = 0.35
    hold_out: int = 0
    seed: int = 0


@dataclass(frozen=True)
class Row:
    question: Tensor
    passage: Tensor
    first: int  # the answer's first word
    last: int

    def cropped(self, window: int, generator: random.Random) -> "Row":
        """Return a random part of the passage that holds the answer. Short parts teach the most for their cost."""
        window = max(window, self.last - self.first + 1)
        start = max(0, min(generator.randint(self.last - window + 1, self.first), len(self.passage) - window))
        return Row(self.question, self.passage[start : start + window], self.first - start, self.last - start)


def rows_of(examples: Sequence[Example], vocabulary: Vocabulary) -> Iterator[Row]:
    """Yield a row for each question whose answer is a span of its passage."""
    encode = cache(vocabulary.encode)
    for example in examples:
        question, context = example.texts
        gold = example.truth.located(context)
        if gold.texts and (start := gold.starts[0]) >= 0:
            words = enumerate(WORD.finditer(context, 0, start + len(gold.texts[0])))
            inside = [at for at, word in words if word.end() > start]
            yield Row(encode(question)[:_LONGEST_QUESTION], encode(context), inside[0], inside[-1])


def batches(rows: Sequence[Row], settings: Settings) -> Iterator[list[Row]]:
    """Yield every step's batch. The passages grow from a sentence or two to nearly their whole length."""
    generator, waiting = random.Random(settings.seed), []
    for step in range(settings.steps):
        if len(waiting) < _BATCH:
            waiting += generator.sample(rows, len(rows))
        window = _FIRST_WINDOW + (_LAST_WINDOW - _FIRST_WINDOW) * (step / settings.steps) ** 2
        # Few different lengths, since the fused LSTM is compiled for each.
        yield [row.cropped(8 * round(window / 8), generator) for row in waiting[:_BATCH]]
        del waiting[:_BATCH]


def loss_of(network: torch.nn.Module, batch: Sequence[Row]) -> Tensor:
    starts, ends = network(padded([row.question for row in batch]), padded([row.passage for row in batch]))
    firsts, lasts = torch.tensor([(row.first, row.last) for row in batch]).T
    return cross_entropy(starts, firsts) + cross_entropy(ends, lasts)


def word_vectors(name: str) -> tuple[Tensor, str]:
    """Return a hub model's embedding table, made narrow, and its tokenizer as JSON. Its other layers are not used."""
    table = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach().float()
    return principal_components(table, _VECTOR_SIZE), AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()


def train(settings: Settings, examples: Sequence[Example], out: Path) -> None:
    """Write a checkpoint every few steps, and `model.py` after the last. A pause does not change the weights."""
    identity = asdict(settings) | {"data": digest((one.texts, one.truth.as_dict()) for one in examples)}
    saved = torch.load(out / CHECKPOINT, weights_only=True) if (out / CHECKPOINT).exists() else None
    if saved and (differences := [name for name in identity if identity[name] != saved["settings"][name]]):
        raise ProbeError(f"The training in {out} differs in its {', '.join(differences)}. Choose another --out.")
    if not saved and (out / "model.py").exists():
        raise ProbeError(f"{out} holds another model.py. Choose another --out.")
    if saved:
        table, tokenizer = saved["network"]["words.table"][1:], saved["tokenizer"]
    else:
        table, tokenizer = word_vectors(settings.embeddings)
    if not (rows := list(rows_of(examples, Vocabulary(tokenizer)))):
        raise ProbeError("No question is left to train on whose answer is a span of its passage.")
    torch.manual_seed(settings.seed)
    network = NETWORKS[settings.network](table, settings.hidden, settings.dropout)
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    done, started, losses = 0, time.process_time(), []
    if saved:
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        torch.set_rng_state(saved["generator"])
        done, started = saved["steps"], started - saved["seconds"]
    out.mkdir(parents=True, exist_ok=True)
    for step, batch in islice(enumerate(batches(rows, settings), 1), done, None):
        if time.process_time() - started > 60 * MOST_MINUTES:
            raise ProbeError(
                f"{MOST_MINUTES} minutes were spent before step {step}. Give fewer --steps and a new --out."
            )
        left = 1 - (step - 1) / settings.steps
        optimizer.param_groups[0]["lr"] = _RATE * min(step / _WARM_UP, 1, left / _COOLING_SHARE)
        optimizer.zero_grad()
        (loss := loss_of(network, batch)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimizer.step()
        losses.append(loss.item())
        if step % _STEPS_A_CHECKPOINT == 0 or step == settings.steps:
            seconds = time.process_time() - started
            progress = {"steps": step, "seconds": seconds, "generator": torch.get_rng_state()}
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "tokenizer": tokenizer}
            torch.save({"settings": identity, **progress, **state}, partial := out / f"{CHECKPOINT}.partial")
            partial.replace(out / CHECKPOINT)
            print(f"Step {step} of {settings.steps}: loss {mean(losses):.2f}, {seconds / 60:.1f} minutes", flush=True)
            losses.clear()
    (out / "model.py").write_text(_MODEL_FILE.format(recipes=str(Path(__file__).resolve().parents[1])), "utf-8")


def run(settings: Settings, data: Path, out: Path) -> None:
    """Train on the file's questions, and score the articles that were held out."""
    if settings.steps < 1 or settings.hidden < 2 or settings.hold_out < 0 or not 0 <= settings.dropout < 1:
        raise ProbeError("Give at least 1 for --steps, 2 for --hidden and 0 for --hold-out, and a --dropout below 1.")
    dataset = load_dataset(data)
    if dataset.task != "question-answering" or any(example.truth is None for example in dataset.examples):
        raise ProbeError(f"{data} must hold questions with their passages and answers.")
    articles = sorted({example.title for example in dataset.examples})
    held_out = random.Random(0).sample(articles, min(settings.hold_out, len(articles)))
    train(settings, [example for example in dataset.examples if example.title not in held_out], out)
    if held := [example for example in dataset.examples if example.title in held_out]:
        answers = load(out)([example.texts for example in held])
        f1 = mean(example.truth.f1(one.answer) for example, one in zip(held, answers, strict=True))
        print(f"F1 {100 * f1:.1f} on {len(held)} held-out questions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("data", type=Path, help="Questions with their passages and answers.")
    parser.add_argument("--out", type=Path, required=True, help="The folder for the checkpoint and model.py.")
    parser.add_argument("--embeddings", help="The hub model or folder whose embedding table gives the word vectors.")
    parser.add_argument("--steps", type=int, help=f"Batches of {_BATCH} questions.")
    parser.add_argument("--hidden", type=int, help="Units of each LSTM.")
    parser.add_argument("--dropout", type=float, help="On the word vectors. The LSTMs' inputs get half of it.")
    parser.add_argument("--hold-out", type=int, help="Articles to leave out of the training, and to score.")
    parser.add_argument("--seed", type=int)
    parser.set_defaults(**asdict(Settings("")))
    args = parser.parse_args()
    torch.set_num_threads(1)  # Another count would sum in another order, and give other weights.
    torch.set_flush_denormal(True)
    try:
        run(Settings(**{one.name: getattr(args, one.name) for one in fields(Settings)}), args.data, args.out)
    except (ProbeError, OSError) as error:
        raise SystemExit(f"Error: {error}") from error


if __name__ == "__main__":
    main()
