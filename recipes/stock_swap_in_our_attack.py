"""TextAttack's own keyboard typos inside our goal, search and meaning guard.

textattack attack --attack-from-file recipes/stock_swap_in_our_attack.py \
    --model-from-huggingface distilbert/distilbert-base-uncased-finetuned-sst-2-english \
    --dataset-from-file sample-reviews -n 3
"""

from textattack.constraints.pre_transformation import RepeatModification
from textattack.models.wrappers import ModelWrapper
from textattack.transformations import WordSwapQWERTY

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.constraints import ContentWordsOnly, MeaningGuard
from textattack_probe.goal_functions import Misclassification
from textattack_probe.search_methods import AttentionRankedSearch


def attack(model_wrapper: ModelWrapper) -> ProbeAttack:
    constraints = [RepeatModification(), ContentWordsOnly(min_length=4), MeaningGuard()]
    typos = WordSwapQWERTY(random_one=False, skip_first_char=True, skip_last_char=True)
    return ProbeAttack(Misclassification(model_wrapper), constraints, typos, AttentionRankedSearch("rollout"))
