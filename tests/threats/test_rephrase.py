"""`rephrase`, its writer, and the threats on a reader's question."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import toys
from tests.servers import Reply, completion, serving
from tests.victims.test_prompted import generator
from textattack_probe import check
from textattack_probe.attack_recipes import ProbeRephrase
from textattack_probe.errors import ProbeError
from textattack_probe.models.semantics import EntailmentModel, Inference
from textattack_probe.rewordings.base import SYNONYMS, Rewording, go_together, in_reading_order
from textattack_probe.rewordings.kinds import rewordings_of, swaps_between
from textattack_probe.text.spans import Edit
from textattack_probe.threats import threat_named
from textattack_probe.transformations import Rephrase
from textattack_probe.transformations.paraphrase import Paraphrase

PIECES = ["It is", "How do I", "Can I", "the", "colour", "don't", "2 days", "?", ".", "x.com/a", "<b>", "É", "\n", "hi"]
QUESTION = {"question": "When did Ada move to Paris?", "context": "Ada moved to Paris in 1850.", "answers": ["1850"]}


@pytest.fixture(autouse=True)
def _no_swaps(request, monkeypatch):
    """The swaps' tables and models take seconds to load."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(Rephrase, "swaps_at", lambda *_: [])


def made(columns, rewordings):
    for edit in reversed(in_reading_order(rewordings)):
        columns = edit.apply(columns)
    return columns


def of_kind(kind, text):
    columns = {"text": text}
    return [made(columns, [one])["text"] for one in rewordings_of(columns, ["text"]) if one.kind == kind]


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("greeting", "The card came.", "Good morning. The card came."),
        ("sign-off", "the card came", "the card came. kind regards."),
        ("sign-off", "Pay it at x.com/a", "Pay it at x.com/a Kind regards."),
        ("frame", "The card came.", "To be honest, the card came."),
        ("frame", "Ada came late.", "To be honest: Ada came late."),
        ("frame", "The card came.", "The card came, to be honest."),
        ("politeness", "can i pay by card", "can i pay by card? thanks in advance."),
        ("contractions", "It is late, and I do not care.", "It's late, and I don't care."),
        ("contractions", "it 's late and we ca n't go", "it is late and we cannot go"),
        ("spelling", "The colours of Pearl Harbor were realised.", "The colors of Pearl Harbor were realized."),
        ("numbers", "It took 2 days on Windows 10 machines.", "It took two days on Windows 10 machines."),
        ("request", "How can I pay?", "Could you tell me how I can pay?"),
        ("request", "Is there a fee?", "I'd like to know if there is a fee."),
        ("request", "When did Ada move?", "Please tell me: When did Ada move?"),
        ("keywords", "How do I get a card from the bank?", "how to get card from bank"),
    ],
)
def test_a_kind_writes(kind, old, new):
    assert new in of_kind(kind, old)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("greeting", "Hello, my card is lost."),
        ("sign-off", "Good morning!"),
        ("contractions", "The rest of it is fine."),
        ("contractions", "I know what it is."),
        ("contractions", "It's never worked."),
        ("contractions", "Why don't cards work?"),
        ("spelling", "See www.colour.com now"),
        ("numbers", "It costs $2 dollars, or twenty two cents."),
        ("request", "Can you block my card?"),
        ("request", "The card came."),
        ("keywords", "Who was killed by Ada?"),
    ],
)
def test_a_kind_leaves_alone_what_it_would_spoil(kind, text):
    assert not of_kind(kind, text)


@given(st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join), st.randoms())
def test_whatever_goes_together_is_recognised(text, generator):
    columns, chosen = {"text": text}, []
    listed = rewordings_of(columns, ["text"])
    for one in generator.sample(listed, min(6, len(listed))):
        chosen += [one] if all(go_together(one, other) for other in chosen) else []
    assert swaps_between(columns, made(columns, chosen)) == []


def test_only_the_listed_changes_are_admitted():
    def admits(new, **options):
        return threat_named("rephrase", "classification", **options).admits(
            {"text": "It is 2 hours long."}, {"text": new}
        )

    assert admits("Hello. In short, it is 2 hours long. Cheers.")
    assert admits("It's 2 hours long.") and not admits("It's 2 hours long.", keep="is")
    assert not admits("It is 2 hours long. I loved it.")
    assert not admits("It is 3 hours long.")
    assert not admits("It is not 2 hours long.")
    assert not admits("Hello. Hello. It is 2 hours long.")


def test_a_hypothesis_gains_no_words():
    pair = {"premise": "The shop is open.", "hypothesis": "It is open."}
    assert {made(pair, [one])["hypothesis"] for one in rewordings_of(pair, list(pair))} == {"It is open.", "It's open."}


def swayed(texts):
    """It takes `best` and `evening` for praise, and needs both to overlook `awful`."""
    praise = [len(set(re.findall("best|evening", text.lower()))) - 1.5 * ("awful" in text) for text in texts]
    return [[0.5 - score / 10, 0.5 + score / 10] for score in praise]


def test_phrases_are_combined_and_each_kind_is_scored():
    run = check(swayed, [("It is an awful film.", 0)], threats="rephrase")
    (result,), score = run.results(), run.summary.threats["rephrase"]
    assert (result.status, result.perturbed["text"]) == (
        "succeeded",
        "Good evening, everyone. It is an awful film. All the best.",
    )
    assert {kind: one.value for kind, one in score.tricks.items()} == dict.fromkeys(
        ["greeting", "sign-off", "frame", "politeness", "contractions"], 1
    )


def test_the_recipe_keeps_to_its_kinds():
    result = ProbeRephrase.build(swayed, kinds=["greeting", "frame"]).attack("It is an awful film.", 0)
    assert (type(result).__name__, set(result.search.by_kind)) == ("FailedAttackResult", {"greeting", "frame"})
    with pytest.raises(ProbeError, match="language"):
        ProbeRephrase.build(swayed, language="de")


def test_words_2_runs_where_a_threshold_a_baseline_or_the_language_needs_it(monkeypatch):
    monkeypatch.setattr("textattack_probe.threats.words.WordsThreat.stages", lambda *_: [])
    rows, usual = [("bad", 0)], ["noise", "typos:1", "typos:2"]
    gated = check(toys.keywords, rows, fail_under={"words:2": 0.1}, effort="quick")
    assert list(gated.summary.threats) == [*usual, "rephrase", "words:2"]
    assert "words:2" in check(toys.keywords, rows, baseline=gated).summary.threats
    assert list(check(toys.keywords, rows, language="de", effort="quick").summary.threats) == [*usual, "words:2"]


@pytest.mark.slow
def test_swaps_break_a_model_that_ignores_phrases():
    (result,) = check(toys.keywords, [("a wonderful and superb story", 1)], threats="rephrase").results()
    assert result.status == "succeeded" and not toys.GOOD & set(result.perturbed["text"].split())


def test_a_swap_that_changes_the_meaning_does_not_spoil_the_search(monkeypatch):
    """`game` does most harm and is refused. It takes a swap and a greeting to fool the model."""

    def swaps_at(_, text, index):
        return [Rewording(SYNONYMS, (Edit("text", 2, 6, new),)) for new in ("game", "movie")] if index == 1 else []

    def victim(texts):
        weights = {"game": 0.3, "movie": 0.25, "Hello.": 0.2}
        return [[1 - (p := 0.1 + sum(w for word, w in weights.items() if word in text)), p] for text in texts]

    rules = "textattack_probe.constraints.plain_rephrasing"
    monkeypatch.setattr(Rephrase, "swaps_at", swaps_at)
    monkeypatch.setattr(f"{rules}.swaps_read_well", lambda *_: True)
    monkeypatch.setattr(f"{rules}.swaps_keep_the_meaning", lambda _, new: "game" not in new["text"])
    result = ProbeRephrase.build(victim, kinds=["greeting", "synonyms"]).attack("A film to see.", 0)
    assert result.perturbed_result.attacked_text.text == "Hello. A movie to see."


@pytest.fixture
def judged(monkeypatch):
    """The pairs that an entailment model sees. To it, `dull` contradicts anything."""
    pairs = []
    monkeypatch.setattr(EntailmentModel, "__init__", lambda *_: None)
    monkeypatch.setattr("textattack_probe.constraints.meaning_guard._REMEMBERED", -1)
    monkeypatch.setattr(
        EntailmentModel,
        "judge",
        lambda _, new: pairs.extend(new) or [Inference(float("dull" not in "".join(pair)), 0) for pair in new],
    )
    return pairs


@pytest.mark.parametrize(
    ("reply", "status", "is_judged"),
    [
        ('Here it is:\n"This movie is a delight."', "succeeded", True),
        ("This movie is a dull one.", "failed", True),
        ("This movie is a lovely one.", "failed", False),
        ("This movie gets 10 stars.", "failed", False),
    ],
)
def test_a_writer_s_text_counts_if_it_fools_the_model_and_is_entailed(judged, reply, status, is_judged):
    with serving(lambda _: completion(reply)) as server:
        writer = f"openai:toy^base_url='{server.url}'"
        run = check(toys.keywords, [("A great film.", 1)], threats="rephrase", writer=writer)
    (result,) = run.results()
    assert (result.status, bool(judged)) == (status, is_judged)
    if status == "succeeded":
        assert (result.perturbed["text"], run.summary.threats["rephrase"].tricks["writer"].value) == (reply[13:-1], 0)
        with pytest.raises(ProbeError, match=r"differs in .*--writer"):
            check(toys.keywords, [("A great film.", 1)], baseline=run)


def test_a_writer_that_fails_leaves_the_row_undecided():
    def answer(request):
        return Reply({"error": "no"}, 400) if "great" in request.body["text"] else {"reply": "So it is."}

    with serving(answer) as server:
        writer = f"{server.url}^body={{'text': '{{text}}'}},answer_path='reply'"
        run = check(toys.keywords, [("A great film.", 1), ("An awful film.", 0)], threats="rephrase", writer=writer)
    assert (run.summary.threats["rephrase"].undecided, run.summary.threats["rephrase"].held) == (1, 1)


def test_a_local_model_writes(tmp_path):
    for part in generator("t5"):
        part.save_pretrained(tmp_path)
    written = Paraphrase(f"{tmp_path}^max_new_tokens=4").write("A film.")
    assert written and all(len(one.split()) <= 4 for one in written)


@pytest.mark.parametrize(
    ("writer", "key", "message"),
    [
        ("openai:toy", "", "Name its server"),
        ("openai:toy^base_url='{url}'", "the-victim-s-key", "is for the model under test"),
        ("{url}^colour=1", "", "no option colour"),
    ],
)
def test_a_bad_writer_is_refused_before_anything_is_sent(monkeypatch, writer, key, message):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("TEXTATTACK_PROBE_API_KEY", key)
    with serving(lambda _: completion("")) as server:
        monkeypatch.setattr("textattack_probe.victims.remote.chat._OPENAI_URL", server.url)
        with pytest.raises(ProbeError, match=f"--writer cannot be used.*{message}"):
            check(toys.keywords, [("A great film.", 1)], threats="rephrase", writer=writer.format(url=server.url))
    assert not server.requests


def literal_reader(question, context):
    return toys.last_number(question, context) if re.fullmatch(r"When .* move .*\?", question) else "Ada"


@pytest.mark.parametrize("threat", ["typos:1", "typos:2", "rephrase"])
def test_a_reader_s_question_is_attacked_and_its_passage_stays(threat):
    (result,) = check(literal_reader, [QUESTION], threats=threat).results()
    assert (result.status, result.perturbed["context"]) == ("succeeded", QUESTION["context"])
    rules, question = threat_named(threat, "question-answering"), QUESTION["question"]
    assert not rules.admits(
        {"question": question, "context": "It is late."}, {"question": question, "context": "It is ltae."}
    )
    assert not rules.admits(
        {"question": question, "context": "It is late."}, {"question": question, "context": "It's late."}
    )


def test_every_typo_of_a_question_can_be_tried_and_an_empty_one_is_undecided():
    rows = [QUESTION | {"question": "When?"}, QUESTION | {"question": "?"}]
    score = check(toys.last_number, rows, threats="typos:1", effort="thorough").summary.threats["typos:1"]
    assert (score.certified, score.undecided) == (1, 1)
