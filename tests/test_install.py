"""A new environment outside the checkout, as a stranger gets it."""

import json
import os
import shutil
import subprocess
import sys
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from helpers import ROOT, SENTENCE, draw, write_lines

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]


def first_page_of_studio(inkmote, folder, env):
    command = [inkmote, "studio", folder, "--no-browser", "--json"]
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as studio:
        try:
            return browser.open(json.loads(studio.stdout.readline())["url"], timeout=60).read()
        finally:
            studio.terminate()


def test_a_wheel_and_a_git_url_each_read_export_bench_and_open_the_studio(tmp_path):
    clean = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}

    def run(*command, check=True, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, encoding="utf-8")
        assert not (check and done.returncode), done.stderr
        return done

    source, scripts = tmp_path / "source", tmp_path / "venv/bin"
    for name in run("git", "ls-files", "-z", cwd=ROOT).stdout.rstrip("\0").split("\0"):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    for step in (["init"], ["add", "--all", "--force"], ["commit", "--message", "copy"]):
        run(*GIT, *step, cwd=source)
    run(sys.executable, "-m", "build", "--outdir", tmp_path, source)  # by way of the sdist
    run(sys.executable, "-m", "venv", "venv")
    draw(SENTENCE).save(tmp_path / "line.png")
    draw(SENTENCE, margin=150).rotate(8, fillcolor=255, resample=3).save(tmp_path / "photo.jpg")
    write_lines(tmp_path / "lines", ["first line", "second line"])

    for number, package in enumerate(
        [f"{next(tmp_path.glob('*.whl'))}[studio]", f"git+{source.as_uri()}"]
    ):
        run(scripts / "pip", "uninstall", "--yes", "inkmote")
        run(scripts / "pip", "install", "--no-compile", package)
        inkmote = scripts / "inkmote"
        assert run(inkmote, "read", "line.png").stdout == SENTENCE + "\n"
        assert run(inkmote, "read", "--page", "photo.jpg").stdout == SENTENCE + "\n"
        assert b"inkmote" in first_page_of_studio(inkmote, tmp_path / "lines", clean)
        for model in ("latin", "latin-large", "meter", "kabyle", "ajami"):
            run(inkmote, "export", model, "--out", f"{model}{number}")
        bench = json.loads(
            run(inkmote, "bench", "lines", "--emulate", "stm32f405", "--json").stdout
        )
        assert (bench["exact"], bench["same_logits"]) == (100, 2)
        refusal = run(inkmote, "train", "latin", "--out", "model", check=False)
        assert 'pip install "inkmote[train]"' in refusal.stderr
    assert number == 1
    assert "tensorflow" not in run(scripts / "pip", "list").stdout
