from hypothesis import given, settings
from hypothesis import strategies as st

from textattack_probe.threats.typo_rules import count_typos, typos_at


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(["film", "Good", "OK", "not", "a", "12", "it's", "well-run", "é", ",", ""]), max_size=3)
)
def test_the_listed_typos_are_exactly_those_that_the_threat_admits(words):
    text = " ".join(words)
    listed = [edit.apply({"": text})[""] for at in range(len(text) + 1) for edit in typos_at(text, "", at, "en")]
    pieces = ["", *map(chr, range(32, 127))]
    nearby = {text[:at] + new + text[at + cut :] for at in range(len(text) + 1) for cut in (0, 1) for new in pieces}
    nearby |= {text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in range(len(text) - 1)}
    assert sorted(listed) == sorted(one for one in nearby if count_typos(text, one, 1, "en") == 1)
