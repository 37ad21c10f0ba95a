"""The reports in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

import textattack_probe

pytestmark = pytest.mark.slow

HOSTILE = '"><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> {{ 7 * 7 }}'


@pytest.fixture
def page():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=["--disable-background-networking"])
        yield browser.new_context(offline=True).new_page()
        browser.close()


def test_the_page_works_offline_and_keeps_text_as_text(cli, reviews, tmp_path, page):
    texts = [line.split(",") for line in reviews.read_text().splitlines()[1:]] + [[f"{HOSTILE} great", "1"]]
    (data := tmp_path / "<b>data.jsonl").write_text(
        "".join(json.dumps({"text": t, "label": n}) + "\n" for t, n in texts)
    )
    options = ["--attack", "probe-char", "--labels", f"no,{HOSTILE}", "--out", tmp_path / "run"]
    assert cli("audit", "tests.toys:keywords", data, *options).status == 0
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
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

    assert page.evaluate("window.ran") is None
    assert (errors, [url for url in requests if not url.startswith("data:")]) == ([], [address])


def test_a_check_s_page_on_a_phone(page, tmp_path):
    """77 classes: the model knows an intent by its own made-up word, and otherwise answers the first."""
    labels = [f"a_long_name_of_an_intent_without_any_space_{n}" for n in range(76)] + [HOSTILE]
    words = [f"zq{chr(97 + n // 26)}{chr(97 + n % 26)}x" for n in range(77)]

    def intents(texts):
        found = [next((n for n, word in enumerate(words) if word in text.lower()), 0) for text in texts]
        return [[0.9 if n == one else 0.1 / 76 for n in range(77)] for one in found]

    data = [(word, label) for word, label in zip(words, labels, strict=True)] + [(f"{HOSTILE} {words[76]}", HOSTILE)]
    options = {"threats": ["noise", "typos:1"], "language": "en", "blur": True, "fail_under": 0.5}
    run = textattack_probe.check(intents, data, labels=labels, **options)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((run.folder / "report.html").as_uri())

    assert page.inner_text("#verdict") == "One typo changes the answer for every text"
    assert [page.locator(part).count() for part in (".threat", ".tricks .threat", "#telling article")] == [8, 5, 3]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#classes tbody tr").count() == page.locator("#confusions tbody tr").count() == 10
    assert page.inner_text("#classes tbody th") == page.inner_text("#confusions tbody th") == HOSTILE

    shown = page.locator("#examples article:visible")
    first = shown.first.inner_text()
    page.click("#next")
    assert (shown.count(), page.inner_text("#count")) == (20, "21–40 of 156")
    assert shown.first.inner_text() != first

    blur = "getComputedStyle(document.querySelector('#telling dd')).filter"
    assert page.evaluate(blur) == "blur(6px)"
    page.uncheck("#blur")
    assert page.evaluate(blur) == "none"
    assert (page.evaluate("window.ran"), errors) == (None, [])
