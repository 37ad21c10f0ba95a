"""Ways to find the edit that works.

Example:
    goal = Misclassification(load_victim("my-model"))
    attack = ProbeAttack(goal, [EditBudget(max_words=1)], CharacterEdits(), MinEditSearch(effort=20))
    print(attack.attack("A warm, funny film.", 1))
"""

from textattack_probe.search_methods.attention_ranked import AttentionRankedSearch
from textattack_probe.search_methods.disguise import DisguiseSearch
from textattack_probe.search_methods.each_kind import EachKindSearch
from textattack_probe.search_methods.exhaustive import ExhaustiveSearch
from textattack_probe.search_methods.guided_sequence import GuidedSequenceSearch
from textattack_probe.search_methods.label_only import LabelOnlySearch
from textattack_probe.search_methods.min_edit import MinEditSearch
from textattack_probe.search_methods.padding import PaddingSearch
from textattack_probe.search_methods.rephrase import RephraseSearch
from textattack_probe.search_methods.rewrite import RewriteSearch
from textattack_probe.search_methods.word_sequence import WordSequenceSearch
from textattack_probe.search_methods.worst_candidate import WorstCandidateSearch

__all__ = [
    "AttentionRankedSearch",
    "DisguiseSearch",
    "EachKindSearch",
    "ExhaustiveSearch",
    "GuidedSequenceSearch",
    "LabelOnlySearch",
    "MinEditSearch",
    "PaddingSearch",
    "RephraseSearch",
    "RewriteSearch",
    "WordSequenceSearch",
    "WorstCandidateSearch",
]
