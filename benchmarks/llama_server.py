"""Serves a Llama checkpoint with a byte-level vocabulary through llama.cpp's `llama-server`, on 127.0.0.1."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import transformers

_START_SECONDS = 120


def write_gguf(name: str, path: Path) -> None:
    """conda-forge's llama.cpp comes without its converter. This needs `pip install gguf`."""
    import gguf

    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    config, tokenizer = model.config, transformers.AutoTokenizer.from_pretrained(name)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_theta)

    ids = range(config.vocab_size)
    kinds = [gguf.TokenType.CONTROL if one in tokenizer.added_tokens_decoder else gguf.TokenType.NORMAL for one in ids]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(list(ids)))
    writer.add_token_types(kinds)
    writer.add_token_merges(list(map(" ".join, json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"])))
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for key, parameter in model.named_parameters():
        weight = parameter.detach()
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            # Transformers rotates a head's two halves against each other, and llama.cpp its neighbouring rows.
            weight = weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(key, try_suffixes=(".weight",)), weight.contiguous().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(name: str, folder: Path, slots: int, port: int = 8731) -> Iterator[str]:
    """Its base URL. The port is fixed because a run resumes only under the same URL."""
    if not (path := folder / "model.gguf").exists():
        write_gguf(name, partial := path.with_suffix(".partial"))
        partial.rename(path)
    socket.create_server(("127.0.0.1", port)).close()  # It raises if another program has the port.
    options = ["--host", "127.0.0.1", "--port", port, "--parallel", slots, "--ctx-size", 512 * slots, "--threads", 1]
    options += ["--cache-ram", 0]
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(["llama-server", "--model", path, *map(str, options)], stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _is_up(f"http://127.0.0.1:{port}/health"):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"llama-server did not start. See {log.name}.")
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.terminate()
        process.wait()


def _is_up(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(url).is_success
    return False
