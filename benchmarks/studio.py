"""Times the studio in Chromium, on a folder of many pictures that it has never seen."""

import argparse
import contextlib
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from inkmote.studio.samples import render_samples
from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

VIEWPORT = ViewportSize(width=1280, height=720)
# Every picture that is in view has been drawn.
FIRST_SCREEN = """async () => {
  const inView = () => [...document.querySelectorAll(".card img")]
    .filter((image) => image.getBoundingClientRect().top < innerHeight);
  do await new Promise(requestAnimationFrame);
  while (!inView().length || !inView().every((image) => image.naturalWidth));
}"""
# From the key, by way of the disk, to the frame that shows the next line's pixels and text.
NEXT_LINE = """async () => {
  const line = () => document.querySelector(".crop > *");
  const [before, start, answer] = [line(), performance.now(), document.querySelector(".answer")];
  answer.value = "accepted";
  answer.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  do await new Promise(requestAnimationFrame);
  while (line() === before);
  return performance.now() - start;
}"""
MS_BETWEEN_KEYS = 250


@contextlib.contextmanager
def running_studio(folder: Path) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    command = [sys.executable, "-m", "inkmote", "studio", str(folder), "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield json.loads(server.stdout.readline())["url"], server
        finally:
            server.kill()


@contextlib.contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    if not (program := shutil.which("chromium")):
        raise SystemExit("chromium is not installed; on Debian: apt install chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as browser,
    ):
        yield browser


def time_lines(page: Page, count: int) -> str:
    page.click("nav a[href='#correct']")
    page.wait_for_selector(".crop > *")
    times = []
    for _ in range(count):
        page.wait_for_timeout(MS_BETWEEN_KEYS)
        times.append(page.evaluate(NEXT_LINE))
    slow = statistics.quantiles(times, n=20)[-1]
    return f"median {statistics.median(times):.0f} ms, 95th percentile {slow:.0f} ms"


@contextlib.contextmanager
def visit(browser: Browser, folder: Path, title: str) -> Iterator[Page]:
    with browser.new_page(viewport=VIEWPORT) as page:
        start = time.perf_counter()
        with running_studio(folder) as (url, server):
            page.goto(url, wait_until="commit")
            page.evaluate(FIRST_SCREEN)
            seconds, cpu = time.perf_counter() - start, psutil.Process(server.pid).cpu_times()
            print(f"{title}: {seconds:.2f} s from the command, {sum(cpu[:2]):.2f} s of its CPU")
            yield page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=5000)
    parser.add_argument("--lines", type=int, default=100)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        (folder := Path(scratch, "pictures")).mkdir()
        samples = itertools.cycle(content for _, content, _ in render_samples())
        for number, content in zip(range(args.pictures), samples, strict=False):
            (folder / f"{number}.jpg").write_bytes(content)
        with visit(browser, folder, "first screen") as page:
            print("next line, while it reads the others:", time_lines(page, args.lines))
            while page.request.get(f"{page.url.partition('#')[0]}api/state").json()["counts"][
                "unread"
            ]:
                page.wait_for_timeout(2000)
            print("next line, with all read:", time_lines(page, args.lines))
        with visit(browser, folder, "first screen, opened again"):
            pass


if __name__ == "__main__":
    main()
