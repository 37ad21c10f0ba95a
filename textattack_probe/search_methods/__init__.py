"""Ways to find the edit that works."""

from textattack_probe.search_methods.attention_ranked import AttentionRankedSearch
from textattack_probe.search_methods.worst_candidate import WorstCandidateSearch
from textattack_probe.search_methods.word_sequence import WordSequenceSearch

__all__ = ["WorstCandidateSearch", "WordSequenceSearch", "AttentionRankedSearch"]
