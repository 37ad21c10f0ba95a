"""Opens a reader, and chooses how its answers are scored."""

import copy
from dataclasses import replace

from textattack_probe.datasets.rows import Rows
from textattack_probe.defenses.base import layers_of
from textattack_probe.defenses.rerank.wrapper import RerankDefense
from textattack_probe.options import CheckOptions, LoadOptions
from textattack_probe.task_victims import CleanAnswers, Matched, TaskVictims
from textattack_probe.tasks.names import F1
from textattack_probe.tasks.question_answering import TASKS
from textattack_probe.text.answers import Answers
from textattack_probe.victims.adapt import answers_questions, as_reader
from textattack_probe.victims.base import Victim
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.victims import EndpointReader

_LOW_F1 = 0.6


class _Victims(TaskVictims):
    head, head_noun = "ForQuestionAnswering", "question-answering model"

    def recognises(self, model: object) -> bool:
        return "question" in model.placeholders if isinstance(model, Endpoint) else answers_questions(model)

    def as_victim(self, model: object, options: LoadOptions) -> Victim:
        model, no_answer = EndpointReader(model) if isinstance(model, Endpoint) else model, options.no_answer
        reader = model.told(no_answer) if isinstance(model, RerankDefense) else as_reader(model, no_answer)
        if options.score is not None:
            reader = copy.copy(reader)
            reader.score = options.score
        return reader

    def match(self, victim: Victim, rows: Rows, options: CheckOptions) -> Matched:
        task = next(one for one in TASKS if one.reader_score == as_reader(victim).score)
        return Matched(victim, replace(rows, task=task.name))

    def doubt(self, victim: Victim, rows: Rows, answers: CleanAnswers, level: float) -> str | None:
        if not all(example.texts[-1] in str(answer) for example, answer in answers):
            return None
        return "The reader probably returns its input, since every reply holds the whole passage. See to its function."

    def notices(self, victim: Victim, answers: CleanAnswers) -> list[str]:
        if as_reader(victim).score != F1 or isinstance(layers_of(victim)[0], ExtractiveReader):
            return []
        return about_sentences(answers)


VICTIMS = _Victims()


def about_sentences(answers: CleanAnswers) -> list[str]:
    replies = [(Answers.parse(example.truth), str(answer)) for example, answer in answers]
    wordy = [gold.f1(reply) < _LOW_F1 for gold, reply in replies if gold.occur_in(reply)]
    if 2 * sum(wordy) <= len(wordy):
        return []
    return ["The reader answers in sentences, which F1 marks down even when they are right. Give --score contains."]
