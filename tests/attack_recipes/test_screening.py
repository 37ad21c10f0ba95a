import pytest
import torch

from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.attack_recipes import ProbeChar, ProbeMinEdit
from textattack_probe.victims import TransformerClassifier
from textattack_probe.victims.local import screening

TEXTS = [example.texts[0] for example in load_dataset("sample-reviews").examples[:8]]


@pytest.fixture
def victim(tiny, monkeypatch):
    monkeypatch.setattr(screening, "has_bfloat16", lambda device: True)
    return TransformerClassifier(*tiny())


def attacked(recipe, victim):
    return [recipe.attack(text, int(victim([text]).argmax())) for text in TEXTS]


@pytest.mark.parametrize("recipe", [ProbeChar, ProbeMinEdit])
def test_successes_and_originals_carry_the_unchanged_victims_scores(victim, recipe):
    results = attacked(recipe.build(victim, screen=True), victim)
    won = [result for result in results if result.perturbed_result.output != result.original_result.output]
    assert won
    for side in [*(result.original_result for result in results), *(result.perturbed_result for result in won)]:
        assert side.raw_output.tolist() == pytest.approx(victim([side.attacked_text.text])[0].tolist(), abs=1e-5)
    assert all(0 < result.screening_passes < result.passes for result in results)
    assert victim.model.dtype is torch.float32


def test_a_copy_that_sees_flips_everywhere_changes_no_result(victim):
    misled = ProbeChar.build(victim, screen=True)
    misled.goal_function._rough = load_victim(lambda texts: torch.full((len(texts), 2), 0.5))
    plain = attacked(ProbeChar.build(victim), victim)
    assert [r.perturbed_text() for r in attacked(misled, victim)] == [r.perturbed_text() for r in plain]
    assert not any(result.screening_passes for result in plain)


def test_screening_is_refused_where_it_cannot_pay(victim, monkeypatch):
    with pytest.raises(ProbeError, match="needs a Hugging Face classifier"):
        ProbeChar.build(toys.keywords, screen=True)
    monkeypatch.setattr(screening, "has_bfloat16", lambda device: False)
    with pytest.raises(ProbeError, match="no bfloat16"):
        ProbeChar.build(victim, screen=True)
    victim.model.bfloat16()
    with pytest.raises(ProbeError, match="already runs in"):
        ProbeChar.build(victim, screen=True)
