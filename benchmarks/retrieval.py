"""Retrievers and a RAG pipeline on SQuAD's development questions, and a large corpus.

python benchmarks/retrieval.py DATA [large minilm minilm-swaps minilm-recount bm25 bm25-swaps rag rag-reranked]

A retriever's swaps and its recount are on the questions of its own table, which comes first.
"""

import json
import random
import resource
import time
import zlib
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from harness import NO_TIME_LIMIT, READER, parse_arguments, print_table
from more_itertools import chunked
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import InformationRetrievalEvaluator

from textattack_probe import check, load_dataset, load_victim
from textattack_probe.defenses import RerankDefense
from textattack_probe.report.wording import with_interval
from textattack_probe.runs.store import Run
from textattack_probe.tasks.retrieval.dense import DenseRetriever

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
RETRIEVERS = {"minilm": MINILM, "bm25": "bm25"}
TOP_K = 5
PASSAGES, WIDTH, WORDS_A_PASSAGE = 100_000, 384, 100


def checked(args, name, **options):
    options = {"task": "retrieval", "n": args.rows, "max_seconds": NO_TIME_LIMIT, **options}
    return check(RETRIEVERS.get(name, MINILM), args.data / "squad/dev.json", out=args.out / name, **options)


def typo_results(args, name):
    return [result for result in Run(args.out / name).results() if result.threat == "typos:1"]


def corpus_of(args):
    return load_dataset(args.data / "squad/dev.json", task="retrieval").beside.corpus


def retriever_of(args, name):
    """With the vectors that its check has kept."""
    (retriever := load_victim(RETRIEVERS[name], task="retrieval")).use(corpus_of(args), args.out / name)
    return retriever


def recall_under(retriever, result, texts):
    """The lowest recall over the question and its changed copies."""
    lowest, right = result.clean_score, set(result.truth["ids"])
    for batch in chunked(texts, 64):
        if lowest:
            lowest = min(lowest, *(len(right & set(one.ids)) / len(right) for one in retriever(batch)))
    return lowest


def swaps(text):
    """Every swap of two neighbouring letters, whatever it spells."""
    places = (at for at in range(len(text) - 1) if text[at : at + 2].isalpha() and text[at] != text[at + 1])
    return [text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in places]


def scores(args, name):
    run = checked(args, name, threats=["noise", "typos:1"])
    ranks, own = run.summary.figures["Mean reciprocal rank"], {"clean": run.summary.clean, **run.summary.threats}
    queries = [one.queries for one in typo_results(args, name) if one.status != "skipped"]
    line = [f"{with_interval(score)}, {ranks[threat].value:.1%}" for threat, score in own.items()]
    print_table(["Retriever", *own, "Queries"], [[name, *line, f"{fmean(queries):.0f}, {max(queries)}"]])


def every_swap(args, name):
    retriever, results = retriever_of(args, name), typo_results(args, name)
    swapped = [recall_under(retriever, one, swaps(one.original["question"])) for one in results]
    missed = sum(recall < one.score for recall, one in zip(swapped, results, strict=True))
    print_table(["Retriever", "Every swap", "Lost only to a swap"], [[name, f"{fmean(swapped):.1%}", missed]])


def recount(args, name):
    corpus, results = corpus_of(args), typo_results(args, name)
    evaluator = InformationRetrievalEvaluator(
        {result.id: result.original["question"] for result in results},
        dict(zip(corpus.ids, corpus.texts, strict=True)),
        {result.id: set(result.truth["ids"]) for result in results},
        mrr_at_k=[TOP_K],
        precision_recall_at_k=[TOP_K],
        write_csv=False,
    )
    found = evaluator(SentenceTransformer(RETRIEVERS[name]))
    line = [f"{found[f'cosine_{measure}@{TOP_K}']:.1%}" for measure in ("recall", "mrr")]
    print_table(["Retriever", "Recall", "MRR"], [[name, *line]])


def pipeline_line(args, name):
    reader = RerankDefense(load_victim(READER)) if name == "rag-reranked" else READER
    summary = checked(args, name, reader=reader, threats="distractor").summary
    stages = {title: own["distractor"] for title, own in summary.figures.items()}
    line = [name, with_interval(summary.clean), with_interval(summary.threats["distractor"])]
    line += [f"{one.value:.1%} of {one.count}" for one in stages.values()]
    print_table(["Pipeline", "Clean", "Planted", *stages], [line])


class HashedWords:
    """A stand-in encoder with MiniLM's width."""

    def encode(self, texts):
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            codes = np.array([zlib.crc32(word.encode()) for word in text.split()])
            np.add.at(vector, codes % WIDTH, 1 - 2 * (codes >> 31))
        return vectors


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def large(args):
    """Run it by itself, on Linux. The memory is the process's peak, above what a check of a small corpus leaves."""
    generator, source = random.Random(0), corpus_of(args)
    words = [word for text in source.texts for word in text.split()]
    with (path := args.out / "corpus.jsonl").open("w") as file:
        for number in range(PASSAGES - len(source)):
            file.write(
                json.dumps({"_id": number, "text": " ".join(generator.choices(words, k=WORDS_A_PASSAGE))}) + "\n"
            )
    rows = [{"question": " ".join(text.split()[:30]), "context": text} for text in source.texts]
    options = {"task": "retrieval", "n": 20, "threats": "typos:1"}
    check(HashedWords(), rows, **options)
    searches, compare = [], DenseRetriever._compare

    def counted(self, questions, passages):
        searches.append(len(questions))
        return compare(self, questions, passages)

    DenseRetriever._compare = counted
    before, started = resident_megabytes(), time.process_time()
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
    run = check(HashedWords(), rows, corpus=path, **options)
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    size = next(run.folder.glob("corpus-*.npy")).stat().st_size / 1e6
    line = [f"{size:.0f}", f"{path.stat().st_size / 1e6:.0f}", f"{peak - before:.0f}", sum(searches), len(searches)]
    header = ["Vectors, MB", "Texts, MB", "Added memory, MB", "Queries", "Searches", "CPU seconds"]
    print_table(header, [[*line, f"{time.process_time() - started:.0f}"]])


def main():
    tables = {"large": large}
    for name in RETRIEVERS:
        tables |= {name: partial(scores, name=name), f"{name}-swaps": partial(every_swap, name=name)}
        tables |= {} if name == "bm25" else {f"{name}-recount": partial(recount, name=name)}
    tables |= {name: partial(pipeline_line, name=name) for name in ("rag", "rag-reranked")}
    args = parse_arguments(__doc__, tables, "retrieval", rows=100)
    for name in args.tables:
        tables[name](args)


if __name__ == "__main__":
    main()
