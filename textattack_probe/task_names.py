"""The kinds of model that we attack."""

CLASSIFICATION = "classification"
QUESTION_ANSWERING = "question-answering"
# A classifier and its data start as `classification`, and become one of these once they are matched.
DETECTION = "detection"
MULTI_LABEL = "multi-label"

CLASSIFIERS = (CLASSIFICATION, DETECTION, MULTI_LABEL)
