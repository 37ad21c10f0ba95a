"""The names of the tasks that the defenses and the shared victims know of."""

CLASSIFICATION = "classification"
QUESTION_ANSWERING = "question-answering"
# A classifier and its data start as `classification`, and become one of these once they are matched.
DETECTION = "detection"
MULTI_LABEL = "multi-label"
# A reader that is scored by whether its reply contains a gold answer.
ANSWER_GENERATION = "answer-generation"

# The classes of a detector.
OTHER, FLAGGED = 0, 1

# A reader's scores.
F1, CONTAINS = "f1", "contains"
