"""Your own data file, named by the environment variable DATA.

`--dataset-from-file reviews.csv` reads a file directly. A script like this one is for when you also want to choose
or change the rows; this one keeps the short texts.

DATA=reviews.csv textattack attack --recipe probe-char --dataset-from-file recipes/own_data.py \
    --model-from-huggingface distilbert/distilbert-base-uncased-finetuned-sst-2-english -n 3
"""

import os

from textattack.datasets import Dataset

from textattack_probe import load_dataset

rows = load_dataset(os.environ.get("DATA", "sample-reviews"))
short = [(tuple(texts.values()), label) for texts, label in rows[:] if sum(map(len, texts.values())) <= 300]
dataset = Dataset(short, input_columns=rows.input_columns, label_names=rows.label_names)
