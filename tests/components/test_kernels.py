import pytest
import torch
import transformers

from textattack_probe.models.kernels import trim_relative_positions


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("buckets", [8, -1])
def test_trimming_a_deberta_changes_no_answer(buckets, shared):
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=20,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.5,
        max_position_embeddings=32,
        relative_attention=True,
        position_buckets=buckets,
        share_att_key=shared,
        pos_att_type=["c2p", "p2c"],
    )
    model = transformers.DebertaV2Model(config).eval()
    batches = [torch.randint(20, (2, length)) for length in (1, 30, 5, 16, 17, 4)]
    whole = [model(batch)[0] for batch in batches]
    trim_relative_positions(model)
    torch.testing.assert_close([model(batch)[0] for batch in batches], whole, atol=1e-4, rtol=0)
    assert model.encoder.layer[0].attention.self.pos_ebd_size == 4
