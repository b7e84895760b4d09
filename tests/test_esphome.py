"""The exported ESPHome component: in ESPHome's own environment, which `make test` makes, and then
running on its `host` platform for Home Assistant's client."""

import io
import json
import math
import os
import re
import shutil
import signal
import subprocess

import inkmote
import pytest
from helpers import ROOT, draw, run_cli
from inkmote.fields.esphome import CAMERA_BOARDS
from PIL import Image, ImageDraw

BIN, SUPPORT = ROOT / ".venv/esphome/bin", ROOT / "tests/esphome"
# A node listens on every address, so it gets a network of its own, with only loopback.
ISOLATED = "unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"
ODD_NAME = 'say "${hi}" */ \\'
FIELDS = f"""
reference = "reference.jpg"

[fields.water]
region = [150, 160, 340, 80]
pattern = '\\d{{8}}'
decimals = 3
unit = "m3"
range = [0, 99999]
never_falls = true

[fields.serial]
region = [200, 300, 240, 64]

[fields.'{ODD_NAME}']
region = [150, 160, 340, 80]
unit = "kWh"
"""


def meter(digits):
    picture = Image.new("L", (640, 480), 90)
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((60, 40, 580, 440), 60, fill=255, outline=20, width=12)
    for x in range(120, 540, 70):
        pen.ellipse((x, 80, x + 30, 110), fill=40)
    picture.paste(draw(digits, 56), (170, 172))
    picture.paste(draw("AB 4711", 44), (220, 308))
    return picture


def jpeg(picture):
    picture.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=90, subsampling="4:2:2")
    return file.getvalue()


def write_fields(folder, text=FIELDS):
    (folder / "reference.jpg").write_bytes(jpeg(meter("00000000")))
    (folder / "fields.toml").write_text(text, encoding="utf-8")
    return folder / "fields.toml"


def without_inkmote(**settings):
    return {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | settings


def esphome(*arguments):
    command = [*ISOLATED, BIN / "esphome", *arguments]
    return subprocess.run(command, env=without_inkmote(), capture_output=True, text=True)


def generate(configuration):
    run = esphome("compile", "--only-generate", configuration)
    assert run.returncode == 0, run.stdout + run.stderr
    return configuration.parent / ".esphome/build/inkmote", run.stderr


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my config")
    run = run_cli("export", "--fields", write_fields(folder), "--esphome", folder)
    assert f"esphome run '{folder}/esp32cam.yaml'" in run.stdout
    (folder / "secrets.yaml").write_text("wifi_ssid: home\nwifi_password: open sesame\n")
    return folder


@pytest.fixture(scope="module")
def node(exported, tmp_path_factory):
    """PlatformIO would need its registry. ESPHome's own files are one unit, for speed."""
    shutil.copy(SUPPORT / "host.yaml", exported)
    shutil.copytree(SUPPORT / "components", exported / "test_components")
    source, folder = generate(exported / "host.yaml")[0] / "src", tmp_path_factory.mktemp("node")
    ours = sorted(source.glob("esphome/components/inkmote/*.cpp"))
    with (folder / "theirs.cpp").open("w") as unit:
        for number, path in enumerate(sorted(set(source.glob("esphome/**/*.cpp")) - set(ours))):
            for name in ("TAG", "API_MAX_LOG_BYTES", "BASE64_CHARS"):  # static in several files
                print(f"#undef {name}\n#define {name} {name}_{number}", file=unit)
            print(f'#include "{path}"', file=unit)
    flags = "-std=gnu++20 -fno-exceptions -DUSE_HOST -DESPHOME_LOG_LEVEL=ESPHOME_LOG_LEVEL_DEBUG"
    compiler = "g++", *flags.split(), f"-isystem{source}", f"-I{SUPPORT}", "-fsanitize=address"
    for command in (
        ("gcc", "-c", *source.glob("inkmote/**/*.c")),
        (*compiler, "-Wall", "-Wextra", "-Werror", "-c", *ours),
        (*compiler, "-fno-sanitize=address", "-c", "theirs.cpp", source / "main.cpp"),
    ):
        subprocess.run(command, cwd=folder, check=True)
    subprocess.run([*compiler, *folder.glob("*.o"), "-ljpeg", "-o", folder / "node"], check=True)
    return folder / "node"


class Home:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        (folder / "dark").write_bytes(jpeg(Image.new("L", (640, 480))))
        self.entities = self.start("12345678")

    def __call__(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def show(self, scene):
        (self.folder / "new").write_bytes(jpeg(meter(scene)) if isinstance(scene, str) else scene)
        (self.folder / "new").replace(self.folder / "scene")

    def start(self, scene):
        """A node reads once by itself as it starts."""
        self.show(scene)
        entities = self("start")
        states = self("wait_for", "Water status")  # one may come twice to a new client
        self.first = {name: list(dict.fromkeys(history)) for name, history in states.items()}
        return entities

    def restart(self, how, scene):
        self("stop", how)
        self.start(scene)
        return self.first

    def read(self, scene):
        self.show(scene)
        self("press", "Read now")
        return self("wait_for", "Water status")

    def set(self, field, value):
        return self("act", "set_value", {"field": field, "value": value})


@pytest.fixture
def home(node, tmp_path):
    with subprocess.Popen(
        [*ISOLATED, BIN / "python", SUPPORT / "home.py", node],
        cwd=tmp_path,
        env=without_inkmote(HOME=str(tmp_path), ASAN_OPTIONS="detect_leaks=0"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Home(process, tmp_path)


def test_a_meter_reaches_home_assistant(home, exported):
    water, odd = home.entities["Water"], home.entities['Say "${hi}" *⁄ \\']
    keys = "unit_of_measurement", "device_class", "state_class", "accuracy_decimals"
    assert [water[key] for key in keys] == ["m³", "water", 2, 3]  # total_increasing
    assert [odd[key] for key in keys[:3]] == ["kWh", "energy", 3]  # total
    assert home.first["Renamed"] == ["AB 4711"]
    assert home.first["Water exact"] == ["12345.678"]
    states = home.read("87654321")
    assert states["Water exact"] == ["87654.321"]
    assert states["Water"] == [87654.3203125]  # the nearest float
    assert (states["Water status"], states["Water seen"]) == (["ok"], ["87654321"])
    on_host = inkmote.Watcher(exported / "fields.toml").read(home.folder / "scene")["water"]
    assert states["Water confidence"] == [pytest.approx(100 * on_host.confidence, abs=0.01)]
    assert (states["Lit"], states["Light"]) == ([True, False], [])


def test_a_light_that_was_on_stays_on_and_stale_frames_are_dropped(home):
    home("switch", "Light", True)
    home("wait_for", "Lit")
    for digits in ("12345680", "12345700"):
        states = home.read(digits)
        assert (states["Water seen"], states["Lit"]) == ([digits], [])


def test_no_value_comes_with_its_reason_and_the_last_good_one_stands(home):
    for scene, status in (
        ("12345000", "fell"),
        (jpeg(meter("12345679"))[:3000], "bad-frame"),
        (b"not a picture", "bad-frame"),
        (jpeg(meter("12345679").resize((320, 240))), "other-size"),
        (jpeg(Image.new("L", (640, 480), 128)), "not-aligned"),
        (b"", "no-frame"),
    ):
        states = home.read(scene)
        assert (states["Water status"], states["Water"]) == ([status], [])
    assert math.isnan(*states["Water confidence"])
    assert home.read("12345679")["Water exact"] == ["12345.679"]


def test_raw_frames(home):
    home("act", "expect_grey", {})
    assert home.read(meter("12345690").tobytes())["Water exact"] == ["12345.690"]
    assert home.read(meter("12345690").tobytes()[1:])["Water status"] == ["bad-frame"]


def test_a_value_is_set_by_hand(home):
    for field, value, error in (
        ("gas", "1", "choose one of: water, serial"),
        ("serial", "1", "this field is text"),
        ("water", "", "give a number"),
        ("water", "1,234", "give a number"),
        ("water", "9" * 300, "give a number"),
        ("water", "1.2345", "has 3 decimals"),
        ("water", "-1", "outside the field's range"),
    ):
        assert error in home.set(field, value)
    for typed, exact in ((" 12,5 ", "12.500"), ("020000", "20000.000")):
        assert home.set("water", typed) is None
        states = home("wait_for", "Water status")
        assert (states["Water exact"], states["Water status"]) == ([exact], ["set-by-hand"])
    assert home.read("12345678")["Water status"] == ["fell"]


def test_the_main_loop_runs_during_a_reading_and_a_value_set_meanwhile_stands(home):
    home("act", "read_and_set", {})
    states = home("wait_for", "Serial status")
    assert (states["Water exact"], states["Water status"]) == (["777.000"], ["set-by-hand"])


def test_the_last_good_value_outlasts_a_restart_but_is_not_written_each_time(home):
    flash = home.folder / ".esphome/prefs/inkmote.prefs"
    written = flash.read_bytes()
    assert home.read("12345700")["Water exact"] == ["12345.700"]
    assert flash.read_bytes() == written
    states = home.restart(signal.SIGTERM, "12345690")
    assert (states["Water exact"], states["Water status"]) == (["12345.700"], ["fell"])
    assert home.set("water", "12345.8") is None
    assert home.restart(signal.SIGKILL, "12345750")["Water exact"] == ["12345.800"]
    assert home.restart(signal.SIGKILL, "12345900")["Water exact"] == ["12345.900"]


def test_a_wrong_first_value_is_overturned_across_restarts(home):
    statuses = [home.restart(signal.SIGTERM, "00000042")["Water status"] for _ in range(3)]
    assert statuses == [["fell"], ["fell"], ["ok"]]


@pytest.mark.parametrize("board", CAMERA_BOARDS)
def test_esphome_generates_each_board_without_a_warning(exported, board):
    build, log = generate(exported / f"{board}.yaml")
    assert "WARNING" not in log
    assert "espressif/esp_jpeg" in (build / "src/idf_component.yml").read_text()
    assert (build / "src/inkmote/inkmote_model_fields.c").is_file()
    main = (build / "src/main.cpp").read_text()
    assert "set_noise_psk" in main
    assert "set_auth_password" in main


def test_esphome_checks_the_camera_against_the_fields(exported):
    def changed(setting):
        original = (exported / "esp32cam.yaml").read_text()
        (exported / "changed.yaml").write_text(original.replace("resolution: 640x480", setting))
        return exported / "changed.yaml"

    assert "`resolution: 640x480`" in esphome("config", changed("resolution: svga")).stdout
    assert "cannot read RGB888" in esphome("config", changed("pixel_format: rgb888")).stdout
    build, _ = generate(changed("pixel_format: yuv422"))
    assert "expect_raw_frames(640, 480, INKMOTE_YUYV)" in (build / "src/main.cpp").read_text()


def test_the_camera_firmware_has_the_pins_of_the_configurations():
    port = (ROOT / "firmware/app/ports/camera_port/camera_port.c").read_text()
    found = re.findall(r'BOARD_NAME "(\w+)"\s+#define LIGHT_PIN (\d+)(.*?)#e', port, re.DOTALL)
    assert {
        name: (int(light), {pin: int(at) for pin, at in re.findall(r"pin_(\w+) = (-?\d+)", pins)})
        for name, light, pins in found
    } == {name: (board.light_pin, board.pins) for name, board in CAMERA_BOARDS.items()}


def test_another_export_updates_the_component_and_keeps_the_users_edits(tmp_path):
    def export(text, **options):
        inkmote.export(fields=write_fields(tmp_path, text), out=tmp_path, esphome=True, **options)

    export(FIELDS)
    configuration, component = tmp_path / "esp32cam.yaml", tmp_path / "components/inkmote"
    configuration.write_text(mine := configuration.read_text() + "# mine\n")
    export(FIELDS.replace("fields.water", "fields.gas"))
    gas = json.loads((component / "exported.json").read_bytes())["fields"]["gas"]
    assert gas["number"]["device_class"] == "gas"
    (component / "field.cpp").write_text("// mine")
    with pytest.raises(inkmote.InkmoteError, match=r"field\.cpp exists.*--force"):
        export(FIELDS)
    export(FIELDS, name="Gas meter")
    other = (tmp_path / "gas-meter-esp32cam.yaml").read_text()
    assert 'source: "gas-meter-components"' in other
    assert re.findall("key: .*", other) != re.findall("key: .*", mine)
    assert (component / "field.cpp").read_text() == "// mine"
    export(FIELDS, force=True)
    assert (component / "field.cpp").read_text() != "// mine"
    assert configuration.read_text() == mine


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (FIELDS, {"fields": None}, "add --fields"),
        (FIELDS, {"name": "../up"}, "cannot be a host name"),
        (FIELDS.replace("reference.jpg", "phone.jpg"), {}, "no frames of 1280x960"),
        ("[fields.a]\nregion = [600, 10, 100, 40]", {}, "reach beyond a frame of 640x480"),
        ("[fields.'水']\npattern = 'a'\n[fields.'气']\npattern = 'b'", {}, "share an ID"),
        ("[fields.'']\npattern = 'a'", {}, "takes no such name"),
    ],
)
def test_what_would_fail_on_the_board_is_refused(tmp_path, text, options, message):
    meter("1").resize((1280, 960)).save(tmp_path / "phone.jpg")
    arguments = {"fields": write_fields(tmp_path, text), "out": tmp_path / "out"} | options
    with pytest.raises(inkmote.InkmoteError, match=message):
        inkmote.export(esphome=True, **arguments)
    assert not (tmp_path / "out").exists()
