"""The two kinds of model that we attack."""

CLASSIFICATION = "classification"
QUESTION_ANSWERING = "question-answering"
