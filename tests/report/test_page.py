"""The reports in headless Chromium."""

import csv
import json
import re
import shutil

import pytest

import textattack_probe
from textattack_probe.defenses.windows.wrapper import WindowsDefense
from textattack_probe.runs.store import Run
from textattack_probe.runtime.windows import WindowsLayer

pytestmark = pytest.mark.slow

HOSTILE = '"><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> {{ 7 * 7 }}'
SPAM = [f"win a prize {n}" for n in range(24)] + ["win free spam today", f'=1+1 win "now",\n{HOSTILE}']
HAM = [f"see you at {n}" for n in range(30)] + ["did we win the match"]
PHRASES = ["Love from mum.", "Fine day.", "Nothing new."]
SHOWN = "#examples article:visible"
# The parts of the page that reach beyond its right edge, or beyond a box that would cut them off.
CUT_OFF = """[...document.querySelectorAll('main, .scroll, td, th, dd, pre')]
    .filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.textContent.slice(0, 40))"""
# The ordinary words of the tables that wrap in their middle.
SPLIT_WORDS = """[...document.querySelectorAll('th, th *')].flatMap(one => [...one.childNodes])
    .filter(node => node.nodeType === Node.TEXT_NODE)
    .flatMap(node => [...node.data.matchAll(/[a-z]{4,}/gi)].filter(word => {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return range.getClientRects().length > 1;
    })).map(String)"""


def spam_filter(texts):
    """It needs `win` in small letters, and gives way to one of the three phrases."""
    return [[0.1, 0.9] if "win" in text and "mum" not in text else [0.9, 0.1] for text in texts]


def hide_win(text):
    return [text.replace("win", "w1n")] if text[-1] in "0123" else [text + "!"]


def check_filter(model, out, **options):
    rows = [(text, "spam") for text in SPAM] + [(text, "ham") for text in HAM]
    options |= {"threats": ["noise", "padding:3", hide_win], "padding": PHRASES, "language": "en"}
    return textattack_probe.check(model, rows, labels=["ham", "spam"], detect="spam", out=out, **options).folder


@pytest.fixture(scope="module")
def detector(tmp_path_factory):
    return check_filter(spam_filter, tmp_path_factory.mktemp("detector"), fail_under=0.5)


@pytest.fixture
def report(page, detector):
    page.goto((detector / "report.html").as_uri())
    return page


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def bottom(page, selector):
    box = page.locator(selector).last.bounding_box()
    return box["y"] + box["height"]


def test_the_page_works_offline_and_keeps_text_as_text(cli, reviews, tmp_path, page):
    texts = [line.split(",") for line in reviews.read_text().splitlines()[1:]] + [[f"{HOSTILE} great", "1"]]
    (data := tmp_path / "<b>data.jsonl").write_text(
        "".join(json.dumps({"text": t, "label": n}) + "\n" for t, n in texts)
    )
    options = ["--attack", "probe-char", "--labels", f"no,{HOSTILE}", "--out", tmp_path / "run"]
    assert cli("audit", "tests.toys:keywords", data, *options).status == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (tmp_path / "run/report.html").as_uri())

    assert page.locator("#threats .score").all_inner_texts() == ["90.9%", "36.4%", "36.4%"]
    assert "<b>data.jsonl" in page.inner_text(".subject")
    assert HOSTILE in page.inner_text("#classes")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]

    shown = page.locator("#examples article:visible")
    assert shown.count() == 11
    page.select_option("[name=status]", "succeeded")
    assert shown.count() == 6
    page.select_option("[name=group]", HOSTILE)
    page.fill("[name=search]", 'ONERROR="window.ran = 1"> {{ 7 * 7 }} great')
    assert shown.count() == 1
    assert shown.locator("dd").first.inner_text() == f"{HOSTILE} great"
    assert shown.locator("mark .heat").all_inner_texts() == ["great"]

    assert [url for url in requests if not url.startswith("data:")] == [address]


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (390, 844)])
def test_the_first_screen_has_the_verdict_three_causes_and_one_command(report, width, height):
    report.set_viewport_size({"width": width, "height": height})
    assert report.inner_text("#verdict") == "3 words of harmless padding get every text past the detector"
    assert texts(report, "#top-causes .count") == ["26 texts", "25 texts", "12 texts"]
    assert texts(report, "#top-causes .what")[:2] == [
        "The added phrase “Love from mum” by an attacker",
        "Writing in capitals by accident",  # The last text holds an address with `win`, which keeps its case.
    ]
    report.click("#next-step pre")  # One click selects it, and it is one line however it wraps.
    assert report.evaluate("String(getSelection())").strip() == report.text_content("#details pre")
    assert max(bottom(report, part) for part in ("#top-causes", "#next-step pre")) < height
    assert report.evaluate(CUT_OFF) == report.evaluate(SPLIT_WORDS) == []


def test_accidents_stand_apart_from_attacks_and_each_kind_is_shown(report):
    assert texts(report, "#by-accident .title b") == ["Everyday sloppiness"]
    assert texts(report, "#by-an-attacker .title b") == ["3 words of harmless padding", "Your threat hide_win"]
    assert texts(report, "#by-accident .more span")[0] == "Writing in capitals 3.8%"
    assert len(texts(report, "#by-accident .more span")) == 5
    assert "mum" in report.inner_text("#causes-of-attacks") and "mum" not in report.inner_text("#causes-of-accidents")


def test_a_cause_leads_to_its_failures(report):
    report.click("#causes-of-attacks .cause:has-text('hangs on the word “win”') a")
    assert (report.inner_text("#count"), report.locator(f"{SHOWN}:has-text('w1n')").count()) == ("1–12 of 12", 12)
    assert 0 <= report.locator("#filters").bounding_box()["y"] < 800
    report.click("#top-causes .cause:has-text('capitals') a")
    assert report.inner_text("#count") == "1–20 of 25"
    assert [text.count("WIN") > 0 for text in texts(report, SHOWN)] == [True] * 20


def test_the_search_reads_the_texts_and_not_the_labels(report):
    report.fill("[name=search]", "spam")
    assert set(texts(report, f"{SHOWN} dd:first-of-type")) == {"win free spam today"}


def test_the_false_alarms_can_be_read(report):
    report.click("#false-alarms a")
    assert texts(report, f"{SHOWN} dd") == ["did we win the match"]


def test_after_back_the_page_agrees_with_its_controls(report):
    report.select_option("[name=status]", "alarm")
    report.check("#blur")
    report.goto("about:blank")
    report.go_back()
    report.wait_for_function("() => document.getElementById('count').textContent === '1–1 of 1'")
    assert (report.input_value("[name=status]"), report.is_checked("#blur")) == ("alarm", True)
    assert report.evaluate("getComputedStyle(document.querySelector('.excerpt .quoted')).filter") == "blur(6px)"


def test_the_keyboard_reaches_next_straight_from_the_filters(report):
    report.focus("#top-causes a")
    for key in ["Enter", *["Tab"] * 5, "Enter"]:
        report.keyboard.press(key)
    assert report.inner_text("#count") == "21–26 of 26"


def test_the_first_printed_page_stands_alone(report):
    report.emulate_media(media="print")
    report.set_viewport_size({"width": 688, "height": 950})  # The width of A4 and the height of Letter, less margins.
    first = report.inner_text("#overview")
    assert not re.search(r"--|padding:3|\bnoise\b|[Pp]asses|textattack", first)
    assert all(part in first for part in ("Gate failed", "Love from mum", "Defend the model", "False alarms", "Small"))
    assert bottom(report, "#overview") < 950
    assert report.evaluate("getComputedStyle(document.getElementById('overview')).breakAfter") == "page"
    assert "textattack_probe." in report.inner_text("#details") and "Passes" in report.inner_text("#method")
    assert report.evaluate(CUT_OFF) == []


def test_a_review_is_made_on_the_page_and_read_back(page, detector, cli, tmp_path):
    folder = shutil.copytree(detector, tmp_path / "run")
    cli("export", folder, "--format", "review", "--out", blank := tmp_path / "blank.csv")

    def save():
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(folder / download.value.suggested_filename)
        return (folder / "review.csv").read_bytes()

    page.goto((folder / "report.html").as_uri())
    assert save() == blank.read_bytes()
    page.check(f"{SHOWN} [value=accept]")
    page.fill("[name=search]", "onerror")
    page.check(f"{SHOWN} [value=reject]")
    assert page.inner_text("#reviewed") == "Of 38: 1 accepted, 1 rejected, not saved yet"
    reviewed = save()
    with (folder / "review.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["original"] for row in csv.DictReader(file) if row["verdict"] == "reject"] == [f"'{SPAM[-1]}"]
    assert "accepts 1 and rejects 1" in cli("report", folder).out
    assert [result.original["text"] for result in Run(folder).results() if result.gap == "rejected"] == [SPAM[-1]]

    page.reload()  # The new page has the verdicts so far, and a rejected text can be taken back.
    assert save() == reviewed
    page.select_option("[name=status]", "undecided")
    page.check(f"{SHOWN}:has-text('mum') [value=accept]")
    save()
    assert Run(folder).rejected == []


def test_every_failure_of_a_large_run_can_be_reached(page, tmp_path, monkeypatch):
    monkeypatch.setattr("textattack_probe.report.examples.MOST_HELD", 10)
    rows = [(f"win {n} 0", 1) for n in range(410)] + [(f"{text}.", 0) for text in HAM[:30]]
    textattack_probe.check(spam_filter, rows, threats=hide_win, n=440, language="en", out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    page.select_option("[name=status]", "succeeded")
    assert page.inner_text("#count") == "1–20 of 410"
    assert "Of the results that held, 20 drawn at random are left out" in page.inner_text("#browser")


def test_a_defended_run_names_its_defenses_and_a_comparison_the_best(page, detector, cli, tmp_path):
    victim = textattack_probe.load_victim(spam_filter, labels=["ham", "spam"])
    penalties = dict.fromkeys(WindowsLayer.kinds, 0.0)
    layer = WindowsLayer({"kind": "windows", "detect": 1, "penalties": penalties, "has_threshold": False})
    defended = check_filter(WindowsDefense(victim, layer), tmp_path / "defended")
    page.goto((defended / "report.html").as_uri())
    assert page.inner_text("#defenses") == "Defenses in use: windows, which reads a text in pieces."
    assert "false alarms are 3.2% with it and 3.2% without" in page.inner_text("#defense")

    deaf = check_filter(lambda texts: spam_filter([text * ("2" not in text) for text in texts]), tmp_path / "deaf")
    cli("report", deaf, detector, defended, "--out", tmp_path)
    page.goto((tmp_path / "comparison.html").as_uri())
    assert page.inner_text("#verdict") == f"{defended} is the best"
    assert f"leads {detector} by" in page.inner_text("#reason")
    assert "clearly ahead under 3 words of harmless padding" in page.inner_text("#reason")
    assert texts(page, "#two-best tr")[0].startswith("No attack +0.0 (")
    assert not re.search("specificity|alarms", page.inner_text("#scores"))
    assert [text.split()[0] for text in texts(page, "#false-alarms td")] == ["3.2%"] * 3
    for media, width in (("screen", 390), ("print", 688)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(CUT_OFF) == []


def test_many_classes_on_a_phone(page, tmp_path):
    """The model knows each of 77 intents by its own made-up word, and otherwise answers the first."""
    labels = [f"a_long_name_of_an_intent_without_any_space_{n}" for n in range(75)] + ["whose", HOSTILE]
    words = [f"zq{chr(97 + n // 26)}{chr(97 + n % 26)}x" for n in range(77)]

    def intents(texts):
        found = [next((n for n, word in enumerate(words) if word in text), 0) for text in texts]
        return [[0.9 if n == one else 0.1 / 76 for n in range(77)] for one in found]

    def shout(text):
        return [text.upper()]

    data = [(words[n], labels[n]) for n in (0, *range(61, 77))] + [(f"{HOSTILE} {words[76]}", HOSTILE)]
    textattack_probe.check(intents, data, labels=labels, threats=shout, language="en", blur=True, out=tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())

    assert page.inner_text("#untested").startswith("60 of the 77 classes were not tested")
    weakest, tied, strongest = texts(page, "#classes tbody th")
    assert (weakest, tied.startswith("15 tie: "), strongest) == (HOSTILE, True, labels[0])
    assert f"{HOSTILE} is taken for {labels[0]} by an attacker" in texts(page, "#top-causes .what")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(SPLIT_WORDS) == []

    blur = "getComputedStyle(document.querySelector('#examples dd')).filter"
    assert page.evaluate(blur) == "blur(6px)"
    page.click("#examples dd")
    assert page.evaluate(blur) == "none"
