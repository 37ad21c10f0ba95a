"""The report in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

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

    assert (page.inner_text("#clean"), page.inner_text("#worst")) == ("90.9%", "36.4%")
    assert "<b>data.jsonl" in page.inner_text(".subject")
    assert HOSTILE in page.inner_text("#classes")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]

    shown = page.locator("article:visible")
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
