"""A generative model as a question-answering victim. Any function from a question and a passage to a text will do.

textattack attack --recipe add-sent --model-from-file recipes/flan_t5_reader.py \
    --dataset-from-file sample-questions -n 3
textattack-probe audit recipes/flan_t5_reader.py:answer sample-questions --attack add-one-sent -n 3
"""

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from textattack_probe.victims import CallableReader

NAME = "google/flan-t5-small"
tokenizer = AutoTokenizer.from_pretrained(NAME)
generator = AutoModelForSeq2SeqLM.from_pretrained(NAME)


def answer(question: str, context: str) -> str:
    prompt = tokenizer(f"Passage: {context}\nQuestion: {question}\nShort answer:", return_tensors="pt")
    tokens = generator.generate(**prompt.to(generator.device), max_new_tokens=20, do_sample=False)
    return tokenizer.decode(tokens[0], skip_special_tokens=True)


model = CallableReader(answer)
