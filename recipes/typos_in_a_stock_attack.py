"""Our typos and budget inside TextAttack's own goal and search.

textattack attack --attack-from-file recipes/typos_in_a_stock_attack.py \
    --model-from-huggingface distilbert/distilbert-base-uncased-finetuned-sst-2-english \
    --dataset-from-file sample-reviews -n 3
"""

from textattack import Attack
from textattack.constraints.pre_transformation import RepeatModification, StopwordModification
from textattack.goal_functions import UntargetedClassification
from textattack.models.wrappers import ModelWrapper
from textattack.search_methods import GreedyWordSwapWIR

from textattack_probe import load_victim
from textattack_probe.constraints import EditBudget
from textattack_probe.transformations import Typos


def attack(model_wrapper: ModelWrapper) -> Attack:
    # load_victim shares the wrapper's weights, and pads to the batch where the stock wrapper pads to 512 tokens.
    goal = UntargetedClassification(load_victim(model_wrapper))
    constraints = [RepeatModification(), StopwordModification(), EditBudget(max_words=2)]
    return Attack(goal, constraints, Typos(max_candidates=16), GreedyWordSwapWIR("delete"))
