"""The studio's server, and the files that it keeps."""

import errno
import io
import json
import os
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from types import SimpleNamespace

import inkmote
import pytest
from helpers import draw, json_lines, run_cli, write_lines
from inkmote.lines.datasets import load_dataset
from inkmote.studio.app import make_app
from inkmote.studio.command import serve
from inkmote.studio.runs import Run
from inkmote.studio.split import Labelled, keep_out
from inkmote.studio.studio import Studio
from PIL import Image

REGION = [[40, 30], [260, 30], [260, 100], [40, 100]]


def photo(number, shift=0):
    picture = Image.new("L", (320, 240), 255)
    picture.paste(draw(number, 44), (60 + shift, 42))
    picture.paste(draw("Cold water", 26), (60 + shift, 150))
    return picture


def as_png(picture):
    picture.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


class Tab:
    """Asks as the page does."""

    def __init__(self, folder):
        self.studio = Studio(folder)
        self.client = make_app(self.studio, "key").test_client()

    def get(self, path, **query):
        return self.client.get(f"/key/api/{path}", query_string=query)

    def post(self, path, **body):
        return self.client.post(f"/key/api/{path}", json=body)

    def upload(self, name, content, **query):
        return self.client.post(
            "/key/api/pictures", query_string={"name": name, **query}, data=content
        )

    def wait(self, is_done, path="state"):
        for _ in range(6000):
            if is_done(answer := self.get(path).json):
                return answer
            time.sleep(0.02)
        raise TimeoutError(answer)

    def settled(self):
        self.post("look-again")
        return self.wait(lambda state: not state["counts"]["unread"])

    def job(self, name):
        return self.wait(lambda state: not state["jobs"][name]["running"])["jobs"][name]

    def id_of(self, name):
        [id_] = [row["id"] for row in self.get("pictures").json["pictures"] if row["name"] == name]
        return id_

    def lines(self, name):
        return self.get(f"pictures/{self.id_of(name)}/lines").json["lines"]

    def edit(self, name, before, after, **flags):
        return self.post(f"pictures/{self.id_of(name)}/lines", before=before, after=after, **flags)

    def accept(self, name, text, index=0):
        line = self.lines(name)[index]
        return self.edit(name, line, line | {"text": text})

    def set_field(self, reference=None, **changes):
        file = self.get("fields").json
        blank = dict.fromkeys(("pattern", "check", "ink", "unit", "decimals", "frames"), "")
        new = blank | {"max_rise_a_minute": "", "min_confidence": "", "range": ["", ""]}
        new |= {"name": "water", "region": REGION, "never_falls": False}
        first, *others = file["fields"] or [new]
        return self.post(
            "fields", **file | {"fields": [first | changes, *others], "reference": reference}
        )


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    return folder


@pytest.fixture
def open_tab(folder):
    tabs = []
    yield lambda: tabs.append(Tab(folder)) or tabs[-1]
    for tab in tabs:
        tab.studio.close()


@pytest.fixture
def tab(folder, open_tab):
    photo("4711").save(folder / "a.png")
    return open_tab()


def labels_of(data):
    return sorted(sample.text for sample in load_dataset(data).samples)


def test_only_accepted_text_is_a_label_and_eval_reads_it(tab, folder):
    picture = (folder / "a.png").read_bytes()
    tab.settled()
    assert [line["guess"]["text"] for line in tab.lines("a.png")] == ["4711", "Cold water"]
    assert os.listdir(folder) == ["a.png"]  # noqa: PTH208
    assert tab.accept("a.png", " 4711\u200f ").status_code == 200
    assert "Cold" not in (folder / "a.png.corners.json").read_text()
    evaluation = inkmote.evaluate(folder)
    assert [(row.label, row.text) for row in evaluation.rows] == [("4711", "4711")]
    assert (folder / "a.png").read_bytes() == picture


def test_taking_back_the_first_edit_leaves_no_file(tab, folder):
    line = tab.lines("a.png")[0]
    answer = tab.edit("a.png", line, line | {"text": "x"}).json
    tab.edit("a.png", answer["saved"], line, undoes=True, first=answer["first"])
    assert [path.name for path in folder.iterdir()] == ["a.png"]


def test_a_stale_tab_overwrites_nothing_and_other_lines_merge(tab, open_tab, folder):
    other = open_tab()
    first, second = other.lines("a.png")
    tab.accept("a.png", "mine")
    assert other.edit("a.png", first, first | {"text": "theirs"}).status_code == 409
    assert other.edit("a.png", first, None).status_code == 409
    assert other.edit("a.png", second, second | {"text": "second"}).status_code == 200
    assert labels_of(folder) == ["mine", "second"]


def test_two_studios_that_edit_at_once_lose_nothing(tab, open_tab, folder):
    def add(number):
        corners = [[x + number, y] for x, y in REGION]
        label = {"corners": corners, "text": f"{number:02}"}
        return tabs[number % 2].edit("a.png", None, label).status_code

    tabs = tab, open_tab()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(add, range(24))) == {200}
    assert labels_of(folder) == [f"{number:02}" for number in range(24)]


def test_a_full_disk_is_told_and_costs_no_label(tab, folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    tab.accept("a.png", "kept")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        answer = tab.accept("a.png", "lost", 1)
    assert answer.status_code == 400 and "not saved (no space left" in answer.json["error"]
    assert labels_of(folder) == ["kept"] and len(list(folder.iterdir())) == 2
    assert tab.accept("a.png", "again", 1).status_code == 200


def test_other_label_files_are_shown_and_never_changed(folder, open_tab):
    write_lines(folder, ["first", "secnod"])
    photo("4711").save(folder / "b.png")
    (folder / "b.corners.json").write_text(json.dumps([{"text": "471", "corners": REGION}]))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    tab = open_tab()
    assert tab.settled()["counts"]["accepted"] == 3
    tab.accept("doc0__001.png", "second")
    tab.accept("b.png", "4711")
    assert labels_of(folder) == ["4711", "first", "second"]
    assert not load_dataset(folder).problems and not tab.settled()["problems"]
    assert {path: path.read_bytes() for path in before} == before


def test_bad_files_are_named_and_skipped(tab, folder):
    content = (folder / "a.png").read_bytes()
    (folder / "cut.png").write_bytes(content[: len(content) // 2])
    (folder / "words.jpg").write_text("no picture")
    (folder / "b.png").write_bytes(content)
    (folder / "b.png.corners.json").write_text('[{"text": "half')
    photo("1").save(folder / "pages.tif", save_all=True, append_images=[photo("2")])
    (folder / os.fsdecode(b"caf\xe9.png")).write_bytes(content)
    state = tab.settled()
    named = sorted(problem.partition(":")[0] for problem in state["problems"])
    assert named == ["b.png.corners.json", "cut.png", "pages.tif", "words.jpg"]
    assert state["pictures"] == 2 and tab.accept("caf\udce9.png", "café").status_code == 200
    assert (folder / "b.png.corners.json").read_text() == '[{"text": "half'


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"corners": [[0, 0], [1, 0], [1, 1], [0, 1]]}, "too small"),
        ({"corners": [[x + 5000, y] for x, y in REGION]}, "outside"),
        ({"corners": "none"}, "faulty"),
        ({"text": "x" * 3000}, "2,000 characters"),
        ({"text": "a\0"}, "no text"),
    ],
)
def test_a_faulty_label_is_refused(tab, folder, change, cause):
    answer = tab.edit("a.png", None, {"corners": REGION, "text": "x"} | change)
    assert answer.status_code == 400 and cause in answer.json["error"]
    assert len(list(folder.iterdir())) == 1


def test_a_turned_photo_is_shown_as_it_is_read(folder, open_tab):
    (exif := Image.Exif())[0x112] = 6
    photo("4711").convert("RGB").rotate(90, expand=True).save(folder / "a.jpg", exif=exif)
    tab = open_tab()
    shown = Image.open(io.BytesIO(tab.get(f"pictures/{tab.id_of('a.jpg')}/large").data))
    assert shown.size == (320, 240) and inkmote.Reader().read(shown, REGION).text == "4711"
    assert tab.lines("a.jpg")[0]["guess"]["text"] == "4711"


def test_lines_come_least_certain_first(folder, open_tab):
    for size in (7, 9, 12, 30):
        draw("Invoice 20417", size).save(folder / f"{size}.png")
    tab, seen = open_tab(), []
    tab.settled()
    while (answer := tab.post("next").json)["turn"]:
        [line] = answer["sheet"]["lines"]
        seen.append(line["guess"]["confidence"])
        tab.edit(answer["sheet"]["name"], line, line | {"skipped": True})
    assert len(seen) == answer["counts"]["skipped"] == 4
    assert seen == sorted(seen) and seen[0] < seen[-1]


def test_an_upload_replaces_nothing_and_takes_nobodys_label(tab, folder):
    old, new = (folder / "a.png").read_bytes(), as_png(photo("1"))
    (folder / "b.gt.txt").write_text("another picture's")
    uploads = ("a.png", old), ("a.png", new), ("a.png", new), ("b.png", new), ("../.c:d.png", new)
    names = [tab.upload(*upload, taken=1e9).json["name"] for upload in uploads]
    assert names == [None, "a-2.png", None, "b-2.png", "c_d.png"]
    assert (folder / "a.png").read_bytes() == old and (folder / "c_d.png").stat().st_mtime == 1e9
    for name, content in (("fields.toml", new), ("e.png", b"words"), ("e.png", new[:200])):
        assert tab.upload(name, content).json["error"].startswith(f"{name}: ")
        assert not (folder / name).exists()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(tab, folder, headers):
    for path in ("/key/", "/key/main.js", "/key/api/state"):
        assert tab.client.get(path).status_code == 200
        assert tab.client.get(path, headers=headers).status_code in (400, 403)
    upload = tab.client.post(
        "/key/api/pictures?name=b.png", data=as_png(photo("1")), headers=headers
    )
    assert upload.status_code in (400, 403) and not (folder / "b.png").exists()


def test_nothing_is_served_without_the_key_or_from_outside(tab, folder):
    for path in ("/", "/api/state", "/kex/api/state", "/key/../app.py", "/key/%2e%2e/app.py"):
        assert tab.client.get(path).status_code in (403, 404)
    outside = write_lines(folder.parent / "outside", ["private"])
    (folder / "linked").symlink_to(outside)
    (folder / "b.png").symlink_to(outside / "doc0__000.png")
    (folder / "a.gt.txt").symlink_to(outside / "doc0__000.gt.txt")
    state, id_ = tab.settled(), tab.id_of("a.png")
    assert (state["pictures"], state["problem_count"], state["counts"]["accepted"]) == (1, 3, 0)
    assert tab.post("settings", model=str(outside)).status_code == 400
    (folder / "a.png").unlink()
    (folder / "a.png").symlink_to(outside / "doc0__000.png")
    for part in ("large", "lines"):
        assert "leads out" in tab.get(f"pictures/{id_}/{part}").json["error"]


def test_fields_give_what_watch_gives_and_become_the_lines(folder, open_tab):
    for minute, number in enumerate(("4711", "4715", "4702", "4720")):
        photo(number, 4 * minute).save(folder / f"20300101-12{minute:02}00.png")
    tab = open_tab()
    rules = {"pattern": r"\d{4}", "decimals": "1", "never_falls": True, "min_confidence": "0,5"}
    assert tab.set_field("20300101-120000.png", **rules).status_code == 200
    rows = tab.wait(lambda answer: len(answer["rows"]) == 4, "values")["rows"]
    shown = [(row["values"][0]["value"], row["values"][0]["status"]) for row in rows]
    assert shown == [("471.1", "ok"), ("471.5", "ok"), (None, "fell"), ("472.0", "ok")]
    watched = json_lines(
        run_cli("watch", folder / "fields.toml", folder, "--once", "--json").stdout
    )
    values = [row["fields"]["water"]["value"] for row in watched]
    assert values == [value and float(Decimal(value)) for value, _ in shown]
    [line] = tab.lines("20300101-120300.png")
    assert line["guess"]["text"] == "4720" and abs(line["corners"][0][0] - 52) <= 2
    tab.post("settings", regions=False)
    assert len(tab.lines("20300101-120300.png")) == 2


def test_an_edit_keeps_the_rest_of_the_fields_file(tab, folder):
    written = (
        "# The cellar\n[fields.water]\nregion = [40, 30, 220, 70]  # by eye\n"
        'device_class = "water"\nrange = [0, 99.50]\n\n[fields.gas]\ncheck = "luhn"\n'
    )
    (file := folder / "fields.toml").write_text(written)
    stale = tab.get("fields").json
    tab.set_field(unit='m³ "\\', pattern="\\d'")
    assert set(written.splitlines()) < set(file.read_text().splitlines())
    tab.set_field(name="cold water")
    water, gas = inkmote.Watcher(file).fields
    assert (water.name, water.unit, water.options.pattern) == ("cold water", 'm³ "\\', "\\d'")
    assert (water.device_class, gas.name) == ("water", "gas") and "# by eye" in file.read_text()
    saved = file.read_text()
    for change in (
        {"pattern": "[0"}, {"decimals": "x"}, {"decimals": "9"}, {"range": ["1", ""]},
        {"range": ["0", "1,000"]}, {"name": "gas"}, {"name": " "}, {"frames": "1e999"},
    ):  # fmt: skip
        assert tab.set_field(**change).status_code == 400
    assert tab.post("fields", **stale).status_code == 409 and file.read_text() == saved


@pytest.mark.parametrize("content", ["[fields.a\n", "another = 'program'\n"])
def test_a_fields_file_that_is_not_understood_is_left_alone(tab, folder, content):
    (folder / "fields.toml").write_text(content)
    assert "fields.toml" in tab.get("fields").json["error"] and tab.settled()["pictures"] == 1
    revision = tab.studio.workspace.fields.revision
    assert tab.post("fields", revision=revision, fields=[], reference=None, model=None).json[
        "error"
    ]
    assert (folder / "fields.toml").read_text() == content


def test_pictures_stay_on_their_side_and_equal_readings_together():
    pictures = [Labelled(f"{number}.png", "", (str(number // 2),)) for number in range(200)]
    first = keep_out(pictures[:40], [], [])
    trained = {each.name for each in pictures[:40]} - first
    second = keep_out(pictures, trained, first)
    assert (len(first), len(second)) == (8, 40) and first < second and not trained & second
    assert len({each.texts for each in pictures if each.name in second}) == 20
    by_writer = [each._replace(group=str(number % 10)) for number, each in enumerate(pictures)]
    assert len({name[-5] for name in keep_out(by_writer, [], [])}) == 2
    with pytest.raises(inkmote.InkmoteError, match="10 accepted lines"):
        keep_out(pictures[:9], [], [])


def test_a_run_has_its_own_lines_and_alphabet_and_tells_its_failure(folder, open_tab, monkeypatch):
    from inkmote.recipe import load_recipe

    write_lines(folder, [f"Ж {number}" for number in range(20)], groups=10)
    monkeypatch.setattr(Run, "launch", lambda _: None)
    tab, run = open_tab(), folder / "inkmote-studio/run-1"
    tab.post("runs", **{"from": "shipped:latin", "minutes": 1})
    assert tab.job("train")["result"] == "run-1"
    train, kept = labels_of(run / "train"), labels_of(run / "kept-out")
    assert (len(train), len(kept)) == (16, 4) and sorted(train + kept) == labels_of(folder)
    assert load_recipe(run / "recipe.toml").alphabet == load_recipe("latin").alphabet + "Ж"
    monkeypatch.undo()
    (folder.parent / "msgspec.py").write_text("raise ModuleNotFoundError(name='msgspec')")
    monkeypatch.setenv("PYTHONPATH", str(folder.parent), prepend=os.pathsep)
    tab.post("runs/run-1/resume")
    [shown] = tab.wait(lambda state: not state["runs"][0]["running"])["runs"]
    assert shown["status"] == "failed" and "inkmote[train]" in shown["error"]


def test_downloads_are_what_export_writes(tab, folder, tmp_path):
    tab.set_field(pattern=r"\d{4}")
    tab.post("settings", model="shipped:kabyle")
    files = inkmote.export("kabyle", out=tmp_path / "out", fields=folder / "fields.toml")
    zipped = zipfile.ZipFile(io.BytesIO(tab.get("download/library").data))
    assert {name: zipped.read(name) for name in zipped.namelist()} == {
        f"inkmote_model/{file.name}": file.read_bytes() for file in files
    }
    assert "320x240" in tab.get("download/esphome").json["error"]
    tab.set_field("a.png")
    zipped = zipfile.ZipFile(io.BytesIO(tab.get("download/esphome").data))
    assert "inkmote_esphome/esp32cam.yaml" in zipped.namelist()


def test_flash_gets_the_chosen_model_and_port(tab, monkeypatch):
    asked = SimpleNamespace()

    def flash(board, *, model, port):
        asked.for_ = board, model.name, port
        raise inkmote.DeviceError("the board is gone")

    monkeypatch.setattr(inkmote, "flash", flash, raising=False)
    tab.post("settings", model="shipped:kabyle")
    tab.post("flash", board="esp32", port="COM7")
    assert tab.job("flash")["error"] == "the board is gone"
    assert asked.for_ == ("esp32", "kabyle", "COM7")


def test_a_missing_folder_and_a_taken_port_are_told(folder):
    with pytest.raises(inkmote.InkmoteError, match="is not a folder"):
        serve(folder / "none")
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(inkmote.InkmoteError, match="leave out --listen"),
    ):
        serve(folder, port=taken.getsockname()[1])
