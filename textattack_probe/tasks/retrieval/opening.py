"""Opens a retriever, and the reranker and the reader behind it."""

import os
from collections.abc import Mapping
from pathlib import Path

from textattack_probe.errors import ProbeError
from textattack_probe.loading import load_victim
from textattack_probe.models.checkpoints import json_of, load_complete, load_config
from textattack_probe.models.functions import import_named, is_function_name
from textattack_probe.models.helpers import load_encoder
from textattack_probe.models.pretrained import loading
from textattack_probe.options import EndpointOptions, LoadOptions
from textattack_probe.tasks.names import QUESTION_ANSWERING
from textattack_probe.tasks.retrieval import RETRIEVAL, RetrievalOptions
from textattack_probe.tasks.retrieval.dense import DenseRetriever, Encoder
from textattack_probe.tasks.retrieval.functions import BlackBoxRetriever, CallableRetriever, EndpointRetriever
from textattack_probe.tasks.retrieval.pipeline import RetrieveAndRead
from textattack_probe.tasks.retrieval.ranking import TOP_K
from textattack_probe.tasks.retrieval.reranker import Reranked, candidates_for
from textattack_probe.tasks.retrieval.retriever import Retriever
from textattack_probe.utils.declarations import declarations, flag_of
from textattack_probe.utils.names import is_name, is_remote_name, is_url
from textattack_probe.utils.validation import parse_options
from textattack_probe.victims.adapt import as_reader, check_task, is_pair
from textattack_probe.victims.base import Victim
from textattack_probe.victims.local.estimators import is_cross_encoder
from textattack_probe.victims.opening import URL_OPTIONS
from textattack_probe.victims.reader import Reader
from textattack_probe.victims.remote.credentials import OUR_VARIABLE
from textattack_probe.victims.remote.endpoint import Endpoint

BM25_NAME = "bm25"
_OF_A_SERVER = set(URL_OPTIONS) - {"prompt"}


def open_retrieval(options: LoadOptions) -> Victim:
    model = options.name_or_folder
    if isinstance(model, Victim):
        return _as_it_is(model, options)
    given = options.given(EndpointOptions) | ({} if options.no_answer is None else {"no_answer": options.no_answer})
    is_served = isinstance(model, str) and is_url(model)
    for_the_reader = {name: value for name, value in given.items() if not (is_served and name in _OF_A_SERVER)}
    retriever = _retriever(options)
    if options.reranker is not None:
        if isinstance(retriever, Reranked):
            raise ProbeError("The model is a cross-encoder already. Give the first stage as the model, such as bm25.")
        retriever = Reranked(retriever, _cross_encoder(_imported(options.reranker)))
    if options.reader is not None:
        return RetrieveAndRead(retriever, _reader(options.reader, for_the_reader, is_second_server=is_served))
    if unused := [name for name in for_the_reader if name != "score" or not isinstance(retriever, BlackBoxRetriever)]:
        raise ProbeError(f"{flag_of(unused[0])} is not an option for this retriever. It may be for a --reader.")
    return retriever


def _as_it_is(victim: Victim, options: LoadOptions) -> Victim:
    check_task(victim, RETRIEVAL)
    if given := [name for name in options.given(RetrievalOptions) if name != "corpus"]:
        raise ProbeError(f"This victim is loaded already. Give {flag_of(given[0])} where it is loaded.")
    return victim


def _imported(model: object) -> object:
    name = os.fspath(model) if is_name(model) else None
    return model if name is None else import_named(name) if is_function_name(name) else name


def _retriever(options: LoadOptions) -> Retriever:
    corpus, top_k = options.corpus, options.top_k or TOP_K
    if isinstance(name := options.name_or_folder, str) and is_remote_name(name):
        if not is_url(name):
            raise ProbeError(f"{name} writes text, and retrieves nothing. Give it as the --reader of a retriever.")
        model: object = Endpoint(name, options)
    elif isinstance(model := _imported(name), str) and (model.lower() != BM25_NAME or Path(model).is_dir()):
        model = _checkpoint(model)
    is_reranker = is_pair(model) or is_cross_encoder(model)
    if isinstance(model, Encoder) and not (isinstance(model, str) or is_reranker):
        return DenseRetriever(model, corpus, top_k, options.query_prompt, options.passage_prompt)
    if (options.query_prompt, options.passage_prompt) != (None, None):
        raise ProbeError("--query-prompt and --passage-prompt are for a sentence-transformers model.")
    if isinstance(model, Endpoint):
        return EndpointRetriever(model, corpus, top_k)
    if isinstance(model, str) or is_reranker:
        from textattack_probe.tasks.retrieval.bm25 import BM25  # The library imports JAX and Numba if they are there.

        if isinstance(model, str):
            return BM25(corpus, top_k)
        reranked = Reranked(BM25(corpus, top_k), model)
        reranked.notices = [
            f"The cross-encoder reorders BM25's best {reranked.candidates} passages, so what BM25 loses counts against "
            "it. For another first stage, give that as the model and this one as --reranker."
        ]
        return reranked
    if not callable(model):
        raise ProbeError(
            f"A retriever is a sentence-transformers model, a cross-encoder, {BM25_NAME}, a function or a URL, and "
            f"not a {type(model).__name__}."
        )
    return CallableRetriever(model, corpus, top_k, top_k if options.reranker is None else candidates_for(top_k))


def _checkpoint(given: str) -> object:
    name = os.path.expanduser(given)  # noqa: PTH111 (keeps a hub name)
    if Path(name).is_file() or (name.startswith((".", "/")) and not Path(name).is_dir()):
        raise ProbeError(f"There is no model folder {name}. In a command, the model comes before the data.")
    with loading(name):
        is_encoder = json_of(name, "modules.json")
        kind = json_of(name, "config_sentence_transformers.json").get("model_type", "SentenceTransformer")
    if is_encoder and kind == "SentenceTransformer":
        return load_encoder(name)
    if not any(one.endswith("ForSequenceClassification") for one in load_config(name).architectures or ()):
        raise ProbeError(
            f"{name!r} is neither a dense sentence-transformers model nor a cross-encoder, so we cannot tell how it "
            "makes a vector of a text. Build the SentenceTransformer or a search function, and give file.py:name."
        )
    return _cross_encoder(name)


def _cross_encoder(model: object) -> object:
    if not isinstance(model, str):
        return model
    return load_complete("AutoModelForSequenceClassification", os.path.expanduser(model), "cross-encoder")  # noqa: PTH111


def _reader(model: object, given: Mapping[str, object], *, is_second_server: bool) -> Reader:
    """A name may bring `^options` of its own, which is how two servers each get theirs."""
    name, own = parse_options(model) if isinstance(model, str) else (model, {})
    if unknown := sorted(own.keys() - declarations(EndpointOptions).keys()):
        raise ProbeError(
            f"--reader has no option {unknown[0]}. Choose from: {', '.join(declarations(EndpointOptions))}."
        )
    if is_second_server and is_remote_name(name) and os.environ.get(OUR_VARIABLE) and "api_key_env" not in own:
        raise ProbeError(f"{OUR_VARIABLE} is for the retriever. Name the reader's key with ^api_key_env='NAME'.")
    try:
        return as_reader(load_victim(name, task=QUESTION_ANSWERING, **{**given, **own}))
    except ProbeError as error:
        raise ProbeError(f"--reader: {error}") from error
