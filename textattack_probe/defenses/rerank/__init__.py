"""The `rerank` defense distrusts answers from sentences that look like distractors."""
