"""From a name to a victim."""

import importlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.language.pretrained import load_complete
from textattack_probe.victims.adapt import as_classifier
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import CallableClassifier
from textattack_probe.victims.transformer import TransformerClassifier


def load_victim(name_or_folder: str | os.PathLike[str], *, labels: Sequence[str] | None = None) -> Victim:
    name = os.fspath(name_or_folder)
    return TransformerClassifier(*load_complete("AutoModelForSequenceClassification", name, "sequence classifier"), labels=labels)
