"""Our data sets under TextAttack's own recipes, evaluation and trainer."""

import pytest
import textattack
import torch
from textattack.attack_recipes import DeepWordBugGao2018
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper

from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim


@pytest.fixture
def positive_first(tiny, tmp_path):
    """A model whose class 0 is `positive` and always wins, and three positive rows before a negative one."""
    model, tokenizer = tiny(labels=("positive", "negative"))
    model.classifier.bias.data = torch.tensor([50.0, -50.0])
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "model")
    (tmp_path / "data.csv").write_text("text,label\ngood,positive\nfine,positive\nwarm,positive\ncold,negative\n")
    return HuggingFaceModelWrapper(model, tokenizer)


def test_a_stock_recipe_matches_our_labels_by_name(positive_first, tmp_path):
    attack = DeepWordBugGao2018.build(positive_first)
    results = [attack.attack(*row) for row in load_dataset(tmp_path / "data.csv")[2:]]
    assert [type(result).__name__ for result in results] == ["FailedAttackResult", "SkippedAttackResult"]


def test_the_stock_evaluation_does_too(positive_first, stock, tmp_path, monkeypatch):
    monkeypatch.setattr("textattack.shared.logger.info", (said := []).append)
    stock("eval", "--model-from-huggingface", tmp_path / "model", "--dataset-from-file", tmp_path / "data.csv")
    assert said[-1].startswith("Correct 3/4")


def test_a_model_without_class_names_gets_a_warning(capsys, notices):
    class Unnamed(ModelWrapper):
        model = None

        def __call__(self, texts):
            return toys.keywords(texts)

    DeepWordBugGao2018.build(Unnamed()).attack(*load_dataset([("great", "thumbs up"), ("bad", "thumbs down")])[0])
    assert "numbered in this order: thumbs down, thumbs up" in notices[-1]


def test_a_stock_goal_refuses_a_multi_label_victim():
    with pytest.raises(ProbeError, match="label-change"):
        DeepWordBugGao2018.build(load_victim(toys.sigmoids, multi_label=True)).attack("so awful", 0)


def test_the_stock_trainer_trains_on_it(tiny, tmp_path):
    wrapper, data = HuggingFaceModelWrapper(*tiny()), load_dataset([("a good film", 1), ("a good film", 0)] * 2)
    before = wrapper.model.classifier.weight.clone()
    options = {"num_epochs": 2, "num_clean_epochs": 1, "num_warmup_steps": 0, "query_budget_train": 5}
    arguments = textattack.TrainingArgs(output_dir=str(tmp_path), **options)
    textattack.Trainer(wrapper, "classification", DeepWordBugGao2018.build(wrapper), data, data, arguments).train()
    assert not torch.equal(wrapper.model.classifier.weight, before)
