"""For `textattack attack --model-from-file`."""

from pathlib import Path

from textattack_probe import load_victim

model = load_victim(Path(__file__).resolve().parent, trust_code=True)
