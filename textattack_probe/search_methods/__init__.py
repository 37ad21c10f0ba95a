"""Ways to find the edit that works."""

from textattack_probe.search_methods.attention_ranked import AttentionRankedSearch

__all__ = ["AttentionRankedSearch"]
