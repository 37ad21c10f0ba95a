from textattack_probe.defenses.word_counts import count_words


def test_only_what_two_rows_have_is_counted():
    counts, pairs = count_words(["A well-made film, a gem", "a well-made play", "Okafor Okafor made it"], "en")
    assert counts == {"A": 1, "a": 2, "made": 3, "well": 2}
    assert pairs == {"a well": 2, "well-made": 2}


def test_numbers_addresses_and_codes_are_left_out_however_many_rows_have_them():
    private = "07700900123 ref:AB12cd jo.okafor@example.org okafor.example/offer @okafor my_notes XKQZP aXbQz"
    counts, pairs = count_words([f"call {private} now", f"please call {private} now"], "en")
    assert (counts, pairs) == ({"call": 2, "now": 2}, {})


def test_copies_and_the_texts_of_one_row_count_as_one_row():
    copies = ["Ring Okafor on 0123", "ring okafor on 0456!", "Ring Okafor on 0123"]
    premises = [("Zendaya sings", "Zendaya is loud"), ("Zendaya sings", "she is quiet")]
    assert count_words([*copies, *premises], "en") == ({"is": 2}, {})


def test_the_order_does_not_spell_out_a_row():
    assert list(count_words(["we meet at noon", "so we meet at noon"], "en").pairs) == ["at noon", "meet at", "we meet"]
