"""The kinds of model that we test. Reports use these too, so nothing here imports PyTorch."""

from textattack_probe.tasks.answer_generation import AnswerGeneration
from textattack_probe.tasks.base import Task
from textattack_probe.tasks.classification import Classification
from textattack_probe.tasks.detection import Detection
from textattack_probe.tasks.multi_label import MultiLabel
from textattack_probe.tasks.question_answering import QuestionAnswering

TASKS: dict[str, Task] = {
    task.name: task for task in (Classification(), QuestionAnswering(), Detection(), MultiLabel(), AnswerGeneration())
}

__all__ = ["TASKS", "Task"]
