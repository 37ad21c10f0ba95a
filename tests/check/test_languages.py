import pytest
import wordfreq

import textattack_probe
from tests import toys
from textattack_probe import ProbeError
from textattack_probe.language.detection import recognise
from textattack_probe.language.keyboards import LAYOUTS, neighbours
from textattack_probe.language.profiles import CODES, get_language
from textattack_probe.runtime.language.scripts import script_of
from textattack_probe.threats import threat_named
from textattack_probe.transformations.add_words import _common_words

FRENCH = ["Un regard critique sur notre époque", "Ce film est vraiment magnifique", "Je n'ai pas aimé la fin"]
RUSSIAN = ["Это был прекрасный фильм", "Мне понравилась музыка в конце"]
SWAHILI = [
    "Filamu hii ni nzuri sana na watoto wangu waliipenda",
    "Tulikwenda sokoni jana kununua matunda na mboga kwa ajili ya chakula cha jioni",
    "Mwalimu alisema kwamba wanafunzi wote wanapaswa kusoma vitabu vingi kila siku",
]


def only(texts):
    """A model that knows these very texts, and nothing else."""
    return lambda asked: [[0.1, 0.9] if text in texts else [0.9, 0.1] for text in asked]


def test_there_is_a_record_for_each_of_wordfreq_s_languages_that_has_spaces():
    assert set(CODES) == set(wordfreq.available_languages()) - {"ja", "zh"}
    for language in map(get_language, CODES):
        assert language.keyboard in LAYOUTS and language.negations and language.number_words
        assert {script_of(sentence) for sentence in language.padding} == {language.script}


@pytest.mark.parametrize(
    "code", [pytest.param(code, marks=[pytest.mark.slow] * (code not in ("ru", "hi", "ko"))) for code in CODES]
)
def test_a_language_is_recognised_and_attacked_in_its_own_alphabet(code):
    language = get_language(code)
    assert recognise(language.padding).code == code
    text, threats = language.padding[-1], ["noise", "typos:1", "disguise:1", "padding:5"]
    results = textattack_probe.check(only([text]), [text], threats=threats, language=code).results()
    assert [result.state for result in results] == ["broken"] * 4
    (typo,) = (result.perturbed["text"] for result in results if result.threat == "typos:1")
    assert set(typo.lower()) <= set(text.lower() + language.alphabet)


@pytest.mark.parametrize(
    "texts", [["great film row one"], ["ok"], ["12 34", "!!"], ["lol u r gr8 m8, c u l8r"], ["cafe menu", "pizza"], []]
)
def test_in_doubt_it_is_english(texts):
    assert recognise(texts).code == "en"


def test_keyboards_have_their_own_neighbours():
    assert set(neighbours(get_language("fr").keyboard)["z"]) == set("aeqs")
    assert set(neighbours(get_language("ru").keyboard)["ы"]) == set("фвцуяч")


@pytest.mark.parametrize(
    ("language", "old", "new", "admitted"),
    [
        ("ru", "прекрасный фильм", "прекрасныц фильм", True),
        ("ru", "прекрасный фильм", "прекрасныq фильм", False),
        ("ru", "это не так", "это нп так", False),
        ("fr", "ce n'est rien", "ce nest rien", False),
        ("fr", "un poisson", "un poison", False),
        ("hi", "संग्रहालय पास", "संग्रहलय पास", True),
        ("cs", "to nefunguje", "to nxfunguje", False),
    ],
)
def test_typos_follow_the_language(language, old, new, admitted):
    assert threat_named("typos:1", "classification", language).admits({"text": old}, {"text": new}) == admitted


def test_hindi_has_a_thousand_common_words():
    assert len(_common_words("hi")) == 1000 and "है" in _common_words("hi")


def test_a_threat_that_a_language_lacks_is_left_out(capsys):
    run = textattack_probe.check(only(RUSSIAN), RUSSIAN)
    assert (run.summary.language, list(run.summary.threats)) == ("ru", ["noise", "typos:1", "typos:2"])
    assert "rephrase is left out: it does not work in Russian." in run.summary.warnings
    assert "Language: Russian, recognised from the texts" in capsys.readouterr().err
    assert textattack_probe.check(only(RUSSIAN), RUSSIAN, baseline=run).summary.language == "ru"
    with pytest.raises(ProbeError, match="No threat is left"):
        textattack_probe.check(only(RUSSIAN), RUSSIAN, threats="words:1")


def test_a_gate_does_not_fall_back_on_a_milder_threat():
    rows = [{"question": "En quelle année est-elle née ?", "context": "Elle est née à Lyon en 1850.", "answer": "1850"}]
    assert list(textattack_probe.check(toys.last_number, rows).summary.threats) == ["noise"]
    with pytest.raises(ProbeError, match="is for distractor, which this language lacks"):
        textattack_probe.check(toys.last_number, rows, fail_under=0.5)


@pytest.mark.parametrize("texts", [SWAHILI, ["这部电影非常好看"], ["ეს ფილმი ძალიან კარგია"]])
def test_an_unsupported_language_never_runs_as_english(texts):
    run = textattack_probe.check(only(texts), texts, threats="typos:1", fail_under=0.5)
    assert (run.verdict, run.summary.language) == ("inconclusive", None)
    assert "which is not supported" in run.summary.warnings[0]


def test_a_given_language_holds_with_a_warning():
    run = textattack_probe.check(only(FRENCH), FRENCH, threats="noise", language="en")
    assert run.summary.language == "en" and "seem to be in French" in run.summary.warnings[0]


def test_an_audit_warns_of_a_mismatch(audit, tmp_path):
    (path := tmp_path / "avis.csv").write_text("text,label\n" + "".join(f"{text},0\n" for text in FRENCH))
    assert "seem to be in French, and are attacked as English" in audit("keywords", data=path).out
    assert "seem to be" not in audit("keywords", "--language", "fr", data=path, out="fr").out


def test_the_released_corrector_refuses_a_language_that_it_would_harm(tmp_path):
    with pytest.raises(ProbeError, match="language for this corrector 'ru'"):
        textattack_probe.defend(
            "explicit", "tests.toys:keywords", [("фильм", 0), ("кино", 1)], out=tmp_path, language="ru"
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "old", "same", "others"),
    [
        ("fr", "Le match va commencer", "débuter", ["start", "commence", "finir"]),
        ("es", "Vamos a empezar", "comenzar", ["start", "empezamos", "terminar"]),
    ],
)
def test_a_french_or_spanish_swap_is_a_synonym_in_that_language(language, old, same, others):
    threat, start = threat_named("words:1", "classification", language), old.rpartition(" ")[0]
    assert [new for new in (same, *others) if threat.admits({"text": old}, {"text": f"{start} {new}"})] == [same]


@pytest.mark.slow
def test_french_words_are_swapped_for_french_ones_with_no_flag():
    texts = ["Les travaux sont quasiment terminés"]
    (result,) = textattack_probe.check(only(texts), texts, threats="words:1", keep=["travaux", "terminés"]).results()
    assert result.perturbed["text"] in [texts[0].replace("quasiment", new) for new in ("pratiquement", "virtuellement")]
