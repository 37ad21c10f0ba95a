"""The `rerank` defense removes the sentences and clauses that look like distractors."""
