"""The kinds of model that we attack."""

CLASSIFICATION = "classification"
QUESTION_ANSWERING = "question-answering"
# A classifier and its data start as `classification`, and become one of these once they are matched.
DETECTION = "detection"
MULTI_LABEL = "multi-label"
# A reader that is scored by whether its reply contains a gold answer.
ANSWER_GENERATION = "answer-generation"

CLASSIFIERS = (CLASSIFICATION, DETECTION, MULTI_LABEL)
READERS = (QUESTION_ANSWERING, ANSWER_GENERATION)

# A reader's scores.
F1, CONTAINS = "f1", "contains"
