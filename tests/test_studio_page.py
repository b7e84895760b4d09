"""The studio as a person uses it: the real command, in Chromium."""

import contextlib
import io
import json
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import inkmote
import psutil
import pytest
from helpers import draw, write_lines
from inkmote.lines.datasets import load_dataset
from playwright.sync_api import expect
from studio import VIEWPORT, chromium, running_studio
from test_studio import as_png, labels_of, photo

MARKUP = "<img src=x onerror=alert(1)>"
SLOW = 240_000  # ms, for training and for building firmware
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream") as opened:
        yield opened


@pytest.fixture
def visit(browser, tmp_path):
    """Starts a studio on tmp_path. Its page must not fail, nor ask anyone else for anything."""
    faults = []

    def start(screen=""):
        url, server = stack.enter_context(running_studio(tmp_path))
        page = stack.enter_context(browser.new_page(viewport=VIEWPORT))
        page.on("pageerror", faults.append)
        page.on("console", lambda note: "Content Security" in note.text and faults.append(note))
        page.on("request", lambda it: it.url.startswith((url, "blob:")) or faults.append(it))
        page.goto(f"{url}#{screen}")
        return page, server

    with contextlib.ExitStack() as stack:
        yield start
    assert not faults


def click(page, name):
    page.get_by_role("button", name=name).last.click()


def press(page, key, typed=None):
    page.wait_for_selector("[aria-busy=false]")
    if typed is not None:
        page.keyboard.press("Control+a")
        page.keyboard.type(typed)
    page.keyboard.press(key)
    page.wait_for_selector("[aria-busy=false]")


def drag(page, start, end, width=320):
    """In the picture's pixels."""
    bounds = page.locator(".stage > img[src]").bounding_box()
    for (x, y), then in ((start, page.mouse.down), (end, page.mouse.up)):
        scale = bounds["width"] / width
        page.mouse.move(bounds["x"] + x * scale, bounds["y"] + y * scale, steps=2)
        then()


def test_from_an_empty_folder_by_samples_files_and_cameras(visit, tmp_path):
    page, server = visit("correct")
    listening = [c.laddr.ip for c in psutil.Process(server.pid).net_connections() if not c.raddr]
    assert listening == ["127.0.0.1"]
    page.get_by_role("link", name="Bring pictures").click()
    click(page, "Try it with samples")
    expect(page.locator(".card")).to_have_count(60)

    files = (f"{MARKUP}.png", as_png(photo("4711"))), ("notes.png", b"words")
    with page.expect_file_chooser() as chooser:
        click(page, "Add files")
    chooser.value.set_files([{"name": n, "mimeType": "image/png", "buffer": b} for n, b in files])
    expect(page.locator("dialog")).to_contain_text("notes.png: not an image")
    click(page, "Close")
    expect(page.locator(".card")).to_have_text([re.compile("4711 Cold water")])

    dropped = page.evaluate_handle(
        """(bytes) => {
          const data = new DataTransfer();
          data.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
          return data;
        }""",
        list(as_png(photo("12"))),
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    expect(page.locator(".card")).to_have_count(2)
    click(page, "Webcam")
    click(page, "Take a picture")
    expect(page.locator("dialog")).to_contain_text("Saved 1 picture")
    click(page, "Done")

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(as_png(photo("99")))

    with HTTPServer(("127.0.0.1", 0), Camera) as camera:
        threading.Thread(target=camera.serve_forever, args=[0.01], daemon=True).start()
        click(page, "Camera board")
        page.get_by_label("From").select_option("")
        page.get_by_label("The address").fill(f"127.0.0.1:{camera.server_port}")
        page.get_by_label("Seconds").fill("3600")
        click(page, "Take pictures")
        click(page, "Close")
        expect(page.locator(".card")).to_have_count(4)
        click(page, "Stop")
        expect(page.locator("main .notice")).to_have_count(0)
        camera.shutdown()
    assert len([path for path in tmp_path.iterdir() if path.is_file()]) == 4


def test_the_keyboard_accepts_edits_skips_and_undoes(visit, tmp_path):
    for word in ("Alpha", "Bravo", "Charlie", MARKUP):
        draw(word[:7]).save(tmp_path / f"{word}.png")
    page, server = visit("correct")
    expect(page.locator(".progress")).to_have_text("0 accepted4 to go")
    answer, name = page.locator(".answer"), page.locator(".caption .name")
    press(page, "End")
    guess = answer.input_value()
    press(page, "Enter")
    assert labels_of(tmp_path) == [guess]
    second = name.inner_text()
    press(page, "Enter", "typo")
    press(page, "Control+z")
    assert (name.inner_text(), labels_of(tmp_path)) == (second, [guess])
    press(page, "Enter", " ")
    expect(page.get_by_role("alert")).to_contain_text("Type what is written")
    press(page, "Enter", MARKUP)
    press(page, "Escape")
    press(page, "Control+d")
    click(page, "See the 1 skipped")
    press(page, "End", "كتاب ")
    assert answer.evaluate("(input) => getComputedStyle(input).direction") == "rtl"
    click(page, "Letters")
    click(page, re.compile("^ğ$"))
    server.kill()
    press(page, "Enter")
    expect(page.locator(".editor")).to_contain_text("does not answer")
    assert answer.input_value() == "كتاب ğ" and labels_of(tmp_path) == sorted([guess, MARKUP])

    page, _ = visit()
    expect(page.locator(".card .text", has_text=MARKUP)).to_have_count(1)
    expect(page.locator(".card .name", has_text=MARKUP)).to_have_count(1)
    assert not page.locator("img[src=x]").count()


def test_boxes_are_moved_added_and_kept_from_a_stale_tab(visit, browser, tmp_path):
    photo("4711").save(tmp_path / "a.png")
    page, _ = visit("read")
    expect(page.locator(".tag")).to_have_text(["4711", "Cold water"])
    assert page.get_by_alt_text("What the model saw").first.evaluate("(it) => it.naturalHeight")
    page.get_by_role("link", name="Correct this picture").click()
    with browser.new_page(viewport=VIEWPORT) as stale:
        stale.goto(page.url)
        press(stale, "End")
        press(page, "Enter", "first")
        press(stale, "Enter", "second")
        expect(stale.get_by_role("alert")).to_contain_text("changed meanwhile")
        expect(stale.locator(".guess")).to_contain_text("first")
        assert stale.input_value(".answer") == "second"
    drag(page, (20, 200), (200, 230))
    press(page, "End", "drawn")
    drag(page, (200, 230), (220, 236))
    press(page, "Enter")
    first, drawn = load_dataset(tmp_path).samples
    assert (first.text, drawn.text) == ("first", "drawn")
    assert sum(drawn.corners, ()) == pytest.approx((20, 200, 200, 200, 220, 236, 20, 230), abs=1.5)


def test_a_field_is_drawn_checked_and_deployed(visit, tmp_path):
    for number, value in enumerate(("4711", "4715", "4702")):
        photo(value).save(tmp_path / f"{number}.png")
    page, _ = visit("fields")
    drag(page, (40, 30), (260, 100))
    page.get_by_label("Pattern", exact=True).fill("[0")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    page.get_by_label("It holds").select_option(label="4 digits")
    page.get_by_label("Unit").fill(MARKUP)
    page.get_by_label("never falls").check()
    rows = page.locator(".value-list bdi:last-child")
    expect(rows).to_have_text([f"4711 {MARKUP}", f"4715 {MARKUP}", "it fell (4702)"])
    expect(page.locator(".chart circle")).to_have_count(2)
    drag(page, (260, 100), (280, 110))
    expect(page.locator(".save-state")).to_have_text("Saved in fields.toml")
    [field] = inkmote.Watcher(tmp_path / "fields.toml").fields
    assert sum(field.region, ()) == pytest.approx((40, 30, 260, 30, 280, 110, 40, 100), abs=1.5)

    page.get_by_role("link", name="Deploy").click()
    page.get_by_role("row", name="stm32f405").get_by_role("button", name="Emulate").click()
    expect(page.locator(".line")).to_contain_text("4711Same as here", timeout=SLOW)
    with page.expect_download() as download:
        click(page, "Library")
    zipped = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    assert "inkmote_model/inkmote_model_fields.h" in zipped.namelist()


def test_training_stops_resumes_outlives_the_studio_and_is_compared(visit, tmp_path):
    write_lines(tmp_path, [f"Lot {number}" for number in range(15)], groups=15)
    for label in tmp_path.glob("*.gt.txt"):  # so that errors remain
        label.write_text(label.read_text().replace("Lot", "Batch number"))
    run = tmp_path / "inkmote-studio/run-1"
    page, server = visit("train")
    page.get_by_label("Minutes").fill("0.05")
    click(page, "Start training")
    click(page, "Stop")
    expect(page.locator("h2 .badge")).to_have_text("Stopped")
    assert not psutil.pid_exists(json.loads((run / "process.json").read_text())["pid"])
    click(page, "Resume")
    expect(page.locator("h2 .badge")).to_have_text("Starting")
    page.close()
    server.kill()

    page, _ = visit("train")
    expect(page.locator("h2 .badge")).to_have_text(re.compile("Finished|Failed"), timeout=SLOW)
    assert (run / "model/model.inkm").exists(), (run / "log.txt").read_text()
    before, after = (
        inkmote.evaluate(run / "kept-out", inkmote.Reader(model))
        for model in ("latin", run / "model")
    )
    shown = f"{round(before.scores.cer, 1):g}% → {round(after.scores.cer, 1):g}%"
    expect(page.locator(".figure").last).to_contain_text(shown)
    wrong = [row.label for row in after.rows if row.text != row.label]
    expect(page.locator(".errors td:nth-child(2)")).to_have_text(wrong)
    assert wrong and page.locator(".chart circle").count()
    click(page, "Use this model")
    expect(page.locator("#model option:checked")).to_have_text("run-1")
