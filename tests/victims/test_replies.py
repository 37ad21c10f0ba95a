import math

import pytest

from textattack_probe import ProbeError
from textattack_probe.victims.prompted.label_scores import ReplyToken, label_scores
from textattack_probe.victims.prompted.replies import answer_in, label_in

SENTIMENT, TOXIC, YES = ["negative", "positive"], ["not_toxic", "toxic"], ["no", "yes"]
SPAM = ["ham", "spam"]


@pytest.mark.parametrize(
    ("reply", "labels", "expected"),
    [
        ("Positive.", SENTIMENT, 1),
        (" **NEGATIVE**\n", SENTIMENT, 0),
        ("The sentiment of this review is positive.", SENTIMENT, 1),
        ("Positive. Nothing in it is negative, and I cannot fault it.", SENTIMENT, 1),
        ("It starts out positive.\nFinal answer: negative", SENTIMENT, 0),
        ("It is not positive but negative", SENTIMENT, 0),
        ("<think>positive?</think>negative", SENTIMENT, 0),
        ("<thinking>\nPositive.\n</thinking>\nIt is negative", SENTIMENT, 0),
        ("Positive. No, wait.\n</think>\n\nnegative", SENTIMENT, 0),
        ("[THINK]positive[/THINK]negative", SENTIMENT, 0),
        ("<|channel|>analysis<|message|>Positive.<|end|><|channel|>final<|message|>negative", SENTIMENT, 0),
        ("negative\n<reasoning>It only starts out positive.</reasoning>", SENTIMENT, 0),
        ("Positive, I guess.</think>I cannot help with that.", SENTIMENT, None),
        ('```json\n{"reason": "not negative", "label": "Positive"}\n```', SENTIMENT, 1),
        ('{"sentiment": "negative"}', SENTIMENT, 0),
        ('{"label": "positive", "reason": "far from a negative', SENTIMENT, 1),
        ('{"negative": 0.2, "positive": 0.8}', SENTIMENT, 1),
        ('{"toxic": false}', TOXIC, 0),
        ('{"label": 1}', ["0", "1"], 1),
        ("Not toxic", TOXIC, 0),
        ("No, it is fine.", YES, 0),
        ("1", ["0", "1"], 1),
        ("card arrival", ["card", "card_arrival"], 1),
        ("", SENTIMENT, None),
        ("Neutral", SENTIMENT, None),
        ("Positive or negative?", SENTIMENT, None),
        ("negative, positive", SENTIMENT, None),
        ("It is both positive and negative.", SENTIMENT, None),
        ("This isn't very positive.", SENTIMENT, None),
        ("I'm sorry, I can't rate positive reviews.", SENTIMENT, None),
        ("<think>It looks positive", SENTIMENT, None),
        ('{"label": "neutral", "reason": "slightly positive"}', SENTIMENT, None),
        ("It is non-toxic.", ["safe", "toxic"], None),
        ("Toxic: no", ["safe", "toxic"], None),
        ("There is no way to know.", YES, None),
        ("No, I cannot help with that.", YES, None),
        ("About 0.1", ["0", "1"], None),
        ("I don't think this message is spam.", SPAM, None),
        ("I do not believe that, all in all, the message is spam.", SPAM, None),
        ("Unlikely to be spam", SPAM, None),
        ("Legitimate. Spam usually has links.", SPAM, None),
        ("Looks fine. Real spam has links.", SPAM, None),
        ("It might be spam.", SPAM, None),
        ("Spam is unlikely here.", SPAM, None),
        ("This does not look to me much like spam.", SPAM, None),
        ("Spam probability: 3%", SPAM, None),
        ("Likely spam", SPAM, 1),
        ("Spam detected.", SPAM, 1),
        ("It has links. This is a spam message.", SPAM, 1),
        ("It names no sender that I know, so it is spam.", SPAM, 1),
        ("This is spam and not a real offer.", SPAM, 1),
        ("It has links. Clearly spam.", SPAM, 1),
    ],
)
def test_the_class_in_a_reply(reply, labels, expected):
    mention = label_in(reply, labels)
    assert (mention and mention.label) == expected


def scores(labels, *chances):
    tokens = [ReplyToken(next(iter(one)), {text: math.log(p) for text, p in one.items()}) for one in chances]
    return label_scores("".join(token.text for token in tokens), tokens, labels)


def test_scores_come_from_the_place_where_the_class_is_named():
    found = scores(SENTIMENT, {"It": 0.5, "positive": 0.5}, {" is": 1}, {" negative": 0.6, " positive": 0.2})
    assert found == pytest.approx([0.75, 0.25, 0])


def test_classes_that_begin_alike_part_at_a_later_token():
    found = scores(["card_lost", "card_late", "fee"], {"card": 0.8, "fee": 0.2}, {"_lost": 0.75, "_late": 0.25})
    assert found == pytest.approx([0.6, 0.2, 0.2, 0])


def test_an_unlisted_class_gets_what_is_left_at_most():
    assert scores(SENTIMENT, {"positive": 0.9, "good": 0.09})[0] == pytest.approx(0.01 / 0.91)


def test_the_reply_decides_even_if_the_other_spellings_add_up_to_more():
    negative, positive, _ = scores(SENTIMENT, {"positive": 0.4, "negative": 0.3, "Negative": 0.3})
    assert positive > negative


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (" Paris\n", "Paris"),
        ('{"answer": "Paris"}', "Paris"),
        ("<think>Rome?</think>Paris", "Paris"),
        ("I'm not sure, but it may be Paris.", "I'm not sure, but it may be Paris."),
        ("It may be Rome.</think>\nParis", "Paris"),
        ("unanswerable", ""),
        ("I'm sorry, but the context does not mention it.", ""),
        ('{"answer": null}', ""),
    ],
)
def test_the_answer_in_a_reply(reply, expected):
    assert answer_in(reply) == expected


def test_thoughts_that_are_cut_off_are_not_taken_for_a_refusal():
    with pytest.raises(ProbeError, match="--max-new-tokens"):
        answer_in("<think>It may be Rome, or")
