"""Other runtimes for the reference classifier, at full precision, on batches as a check sends them.

pip install onnx onnxruntime openvino
python benchmarks/runtimes.py DATA
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import onnxruntime
import openvino
import torch
from harness import CLASSIFIER, parse_arguments, print_table

from textattack_probe import load_dataset, load_victim
from textattack_probe.victims.local.network import run_batches

# Texts in a batch: one search's, and those that many examples share.
SIZES, BATCHES = (4, 8, 32), 10
WARM_UPS = 4  # Our first batches are compared with the plain forward pass.
Runtime = Callable[[dict[str, torch.Tensor]], torch.Tensor]


def runtimes(victim: Any, out: Path, example: dict[str, torch.Tensor]) -> Iterator[tuple[str, Runtime]]:
    def ours(batch: dict[str, torch.Tensor]) -> torch.Tensor:
        rows = [{name: values[n].tolist() for name, values in batch.items()} for n in range(len(batch["input_ids"]))]
        outputs = run_batches(victim.model, victim.tokenizer, victim.meter, rows)
        return torch.stack([logits["logits"][place] for logits, place in outputs])

    yield "As we run it", ours
    yield "Plain PyTorch", lambda batch: victim.model(**batch).logits

    path, axes = str(out / "model.onnx"), {name: {0: "texts", 1: "tokens"} for name in example}
    torch.onnx.export(
        victim.model, tuple(example.values()), path, input_names=list(example), dynamic_axes=axes, dynamo=False
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(path, options)
    yield "ONNX Runtime", lambda batch: torch.tensor(session.run(None, arrays(batch))[0])

    settings = {"INFERENCE_NUM_THREADS": torch.get_num_threads(), "INFERENCE_PRECISION_HINT": "f32"}
    vino = openvino.Core().compile_model(path, "CPU", settings | {"ENABLE_CPU_PINNING": False})
    yield "OpenVINO", lambda batch: torch.tensor(vino(arrays(batch))[0])

    compiled = torch.compile(victim.model, dynamic=True, options={"freezing": True})
    yield "torch.compile", lambda batch: compiled(**batch).logits


def arrays(batch: dict[str, torch.Tensor]) -> dict[str, Any]:
    return {name: values.numpy() for name, values in batch.items()}


def variants(victim: Any, text: str, size: int) -> dict[str, torch.Tensor]:
    """Copies of one text that differ in one token."""
    batch = dict(victim.tokenizer([text] * size, return_tensors="pt"))
    batch["input_ids"][:, 1] += torch.arange(size)
    return batch


@torch.no_grad()
def lines(data: Path, out: Path) -> Iterator[list[object]]:
    """The runtimes take turns on each batch, so that a machine's changing speed hits them alike."""
    victim, rows = load_victim(CLASSIFIER), load_dataset(data / "sst2/dev.tsv").examples[:BATCHES]
    example, every, starts = variants(victim, rows[0].texts[0], 3), {}, {}
    started = time.perf_counter()
    for name, runtime in runtimes(victim, out, example):
        for _ in range(WARM_UPS):
            runtime(example)
        every[name], starts[name], started = runtime, time.perf_counter() - started, time.perf_counter()
    seconds, errors = {name: dict.fromkeys(SIZES, 0.0) for name in every}, dict.fromkeys(every, 0.0)
    for size in SIZES:
        for batch in (variants(victim, row.texts[0], size) for row in rows):
            logits = {}
            for name, runtime in every.items():
                started = time.process_time()
                logits[name] = runtime(batch)
                seconds[name][size] += time.process_time() - started
            for name, own in logits.items():
                errors[name] = max(errors[name], float((own - logits["Plain PyTorch"]).abs().max()))
    for name, own in seconds.items():
        speeds = [f"{seconds['As we run it'][size] / own[size]:.2f}" for size in SIZES]
        yield [name, *speeds, f"{starts[name]:.0f}", f"{errors[name]:.0e}"]


if __name__ == "__main__":
    args = parse_arguments(__doc__, [], "runtimes")
    header = ["Runtime", *(f"Speed, {size} texts" for size in SIZES), "Seconds to start", "Largest error in a logit"]
    print_table(header, lines(args.data, args.out))
