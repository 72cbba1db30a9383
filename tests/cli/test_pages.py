"""The pages of `profile`, `tune` and `serve`, in Chromium."""

import json
import shutil

import pytest
from harness import PATIENCE, write_wav
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>'\"&amp;"

# The shapes and labels of each plot that lie outside its frame.
OUTSIDE = """svg => {
  const frame = svg.viewBox.baseVal;
  return [...svg.querySelectorAll('text, rect, circle, path')].filter(shape => {
    const box = shape.getBBox();
    return !(box.x >= 0 && box.y >= 0 && box.x + box.width <= frame.width && box.y + box.height <= frame.height + 0.01);
  }).map(shape => shape.outerHTML);
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or pytest.fail("chromium is missing"))


@pytest.fixture
def show(browser, program, checkpoint, tmp_path):
    """Runs a command on a model whose name is markup, and gives its JSON and its page."""
    model = checkpoint.rename(tmp_path / MARKUP)

    def run(*arguments):
        report = json.loads(program.run(*arguments, "a.wav", "-m", model, "--json", "--html", "page.html").stdout)
        page = browser.new_page(offline=True, viewport={"width": 420, "height": 800})
        events = []
        for event in ("request", "console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(getattr(what, "url", what)))
        page.goto((tmp_path / "page.html").as_uri())
        assert events == [page.url]
        assert f"Model: {MARKUP}@" in page.inner_text("body")
        assert page.locator("img, script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 420
        for plot in page.get_by_role("img").all():
            assert plot.evaluate(OUTSIDE) == []
        return report, page

    return run


def widths_of_bars(plot):
    return {bar.text_content(): bar.bounding_box()["width"] for bar in plot.locator("rect").all()}


def test_the_profile_has_the_roofline_the_breakdown_and_the_timeline(show):
    report, page = show("profile")
    costs = {cost["name"]: cost for cost in report["costs"]}
    assert page.locator("tr td:first-child").all_inner_texts() == [*costs, "total"]

    bars = widths_of_bars(page.get_by_role("img", name="Share of wall time"))
    largest = report["costs"][0]
    for name, width in bars.items():
        assert width / bars[largest["name"]] == pytest.approx(costs[name]["share"] / largest["share"], abs=0.005)

    marks = page.get_by_role("img", name="Roofline").locator("circle").all()[::2]
    downwards = [mark.text_content() for mark in sorted(marks, key=lambda mark: mark.bounding_box()["y"])]
    speeds = [costs[name]["operations_per_second"] for name in downwards]
    assert speeds
    assert speeds == pytest.approx(sorted(speeds, reverse=True), rel=0.01)

    blocks = widths_of_bars(page.get_by_role("img", name="Timeline"))
    assert {"load", "read audio", "encode", "search"} <= {tip.partition(":")[0] for tip in blocks}


def test_the_tuning_has_its_prices(show, tmp_path):
    other = {"format_version": 1, "cpu": MARKUP, "model": "other", "options": "", "audio_hours_per_dollar": 12.5}
    (tmp_path / "other.json").write_text(json.dumps(other))
    report, page = show("tune", "--budget", "2", "--price", "90", "--compare-price", "0.004", "--compare", "other.json")
    assert f"The other machine: {MARKUP}," in page.inner_text("body")
    tried = [each for each in report["candidates"] if each["setting"] == "batch_size" and each["rtfx"]]
    assert list(widths_of_bars(page.get_by_role("img").first)) == [f"batch_size {each['value']}" for each in tried]

    bars = widths_of_bars(page.get_by_role("img", name="at the best settings"))
    rates = [report["audio_hours_per_dollar"], 12.5, 1 / 0.24]
    shares = [width / max(bars.values()) for width in bars.values()]
    assert shares == pytest.approx([rate / max(rates) for rate in rates], abs=0.005)


def test_the_servers_page_shows_plays_and_saves_a_transcript_that_is_markup(
    browser, program, checkpoint, serve, tmp_path
):
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_text())
    tokenizer["model"]["vocab"] = {
        f"{piece}x<b>{MARKUP[:28].replace(' ', '/')}": number for piece, number in tokenizer["model"]["vocab"].items()
    }
    (checkpoint / "tokenizer.json").write_text(json.dumps(tokenizer))
    recording = write_wav(tmp_path / f"{MARKUP}.wav", 4, channels=2)
    row = json.loads(program.transcribe(recording, "--multichannel", "-f", "json").stdout)
    assert "<img" in row["text"]

    server = serve("--api-key", "secret")
    page = browser.new_page(viewport={"width": 420, "height": 800})
    requests, events = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.goto(server.url)
    page.get_by_label("Each channel").check()
    page.locator("#file").set_input_files(recording)
    page.get_by_label("API key").fill("secret")
    page.get_by_role("button", name="Transcribe again").click()
    expect(page.get_by_role("heading", level=2)).to_have_text(recording.name, timeout=PATIENCE * 1000)

    words = page.locator("#turns .word")
    assert words.all_text_contents() == [word["word"] for word in row["words"]]
    assert page.locator("#turns .doubtful").count() == sum(word["confidence"] < 0.6 for word in row["words"])
    assert page.locator(".turn").count() > page.locator(".turn.other").count() > 0
    assert (page.locator("img, b").count(), events) == (0, [])
    assert all(url.removeprefix("blob:").startswith(server.url) for url in requests)
    assert page.evaluate("document.documentElement.scrollWidth") <= 420

    page.evaluate("() => { player.onseeking = () => player.dataset.from = player.currentTime }")
    words.last.click()
    expect(page.locator("#player[data-from]")).to_have_count(1)
    assert float(page.locator("#player").get_attribute("data-from")) == pytest.approx(
        row["words"][-1]["start"], abs=0.5
    )
    for name in ("txt", "srt", "vtt"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).click()
        assert download.value.path().read_text() == program.transcribe(recording, "--multichannel", "-f", name).stdout

    bad = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['hello'], 'x.wav')); return d }"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": bad})
    expect(page.get_by_role("status")).to_contain_text("x.wav: ")
    expect(page.locator("#result")).to_be_hidden()


def test_the_servers_page_shows_speakers_and_saves_them_under_the_readers_names(
    browser, program, serve, tiny_speakers, tmp_path
):
    recording = write_wav(tmp_path / "call.wav", 7, channels=2)
    page = browser.new_page(viewport={"width": 420, "height": 800})
    events = []
    for event in ("pageerror", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.goto(serve("--speaker-model", tiny_speakers).url)
    page.get_by_label("Each channel").check()
    page.get_by_label("How many").fill("2")
    page.get_by_text("Text options").click()
    first = json.loads(program.transcribe(recording, "--multichannel", "-f", "json").stdout)["words"][0]["word"]
    (tmp_path / "list.txt").write_text(f"{first} => Zebra\n")
    page.get_by_label("Replacements").fill(f"\n{first} => Zebra\n")
    page.locator("#file").set_input_files(recording)
    expect(page.locator(".person")).to_have_count(2, timeout=PATIENCE * 1000)

    def command(name, *flags):
        common = ["--speakers", "2", "--speaker-model", tiny_speakers, "--replace", "list.txt"]
        return program.transcribe("call.wav", "-f", name, *common, *flags).stdout

    row = json.loads(command("json", "--multichannel"))
    assert "Zebra" in page.locator("#turns").inner_text()
    for number, person in enumerate(page.locator(".person").all()):
        own = [each for each in row["segments"] if each["speaker"] == f"speaker {number}"]
        seconds = sum(each["end"] - each["start"] for each in own)
        assert person.locator(".talk").inner_text().startswith(f"0:{int(seconds):02}, ")
        drawn = sum(block.bounding_box()["width"] for block in person.locator(".timeline span").all())
        assert drawn / person.locator(".timeline").bounding_box()["width"] == pytest.approx(seconds / 7, abs=0.05)
    colours = page.locator(".turn").evaluate_all("turns => turns.map(turn => getComputedStyle(turn).borderLeftColor)")
    assert len(set(colours)) == 2

    # As long as the labels, since their width shapes subtitles.
    names = {"speaker 0": '=<b>"A"&B', "speaker 1": "speaker 0"}
    for label, name in names.items():
        page.get_by_label(f"Name of {label}").fill(name)
    assert page.locator(".turn .speaker").first.inner_text().startswith(names["speaker 0"])
    by_channel = {word["channel"]: names[word["speaker"]] for word in row["words"]}
    for name in ("txt", "json", "csv", "srt", "vtt", "rttm"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).click()
        expected = command(name, "--channel-names", f"{by_channel[0]},{by_channel[1]}")
        assert download.value.path().read_bytes().decode() == expected
    assert (page.locator("b").count(), events) == (0, [])
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
