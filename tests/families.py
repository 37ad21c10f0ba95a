"""Tiny random models of any family. It runs under Transformers 4 and 5, since the fixtures' script uses it too."""

import torch
import transformers

# A config takes those that it knows.
SIZES = {
    **dict.fromkeys(["hidden_size", "d_model", "dim", "n_embd", "embedding_size", "emb_dim"], 16),
    **dict.fromkeys(["pooler_hidden_size", "true_hidden_size", "intra_bottleneck_size", "word_embed_proj_dim"], 16),
    **dict.fromkeys(["intermediate_size", "hidden_dim", "d_ff", "d_inner", "n_inner", "ffn_dim"], 16),
    **dict.fromkeys(["encoder_ffn_dim", "decoder_ffn_dim", "moe_intermediate_size"], 16),
    **dict.fromkeys(["num_hidden_layers", "n_layers", "n_layer", "num_layers"], 2),
    **dict.fromkeys(["encoder_layers", "decoder_layers", "num_decoder_layers"], 1),
    **dict.fromkeys(["num_attention_heads", "n_heads", "n_head", "num_heads", "num_key_value_heads"], 2),
    **dict.fromkeys(["encoder_attention_heads", "decoder_attention_heads"], 2),
    **dict.fromkeys(["head_dim", "d_kv", "d_head"], 8),
    **dict.fromkeys(["max_position_embeddings", "n_positions"], 130),
    "attention_window": 8,
    "rotary_dim": 4,
}
HEADS = {"classifier": "AutoModelForSequenceClassification", "reader": "AutoModelForQuestionAnswering"}


def tiny_network(family, tokenizer, head="classifier", **changes):
    """Its weights are large enough for every token and position to matter."""
    torch.manual_seed(0)
    default = transformers.AutoConfig.for_model(family).to_dict()
    sizes = {name: size for name, size in SIZES.items() if name in default and default[name] != -1}
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "bos", "eos", "cls", "sep")}
    ids = {name: number for name, number in ids.items() if name in default or name.startswith("pad")}
    starts = {"decoder_start_token_id": 0} if default.get("is_encoder_decoder") else {}
    options = {"vocab_size": len(tokenizer), **sizes, **ids, **starts, **changes}
    model = getattr(transformers, HEADS[head]).from_config(transformers.AutoConfig.for_model(family, **options))
    for name, parameter in model.named_parameters():
        if parameter.dim() > 1 or name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.3 if parameter.dim() > 1 else 0.05)
    return model.eval()
