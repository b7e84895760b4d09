"""inkmote's ESPHome component. It runs in ESPHome's Python, so it needs nothing of inkmote's:
`inkmote export --esphome` puts `exported.json` and `library/` beside it."""

import json
from pathlib import Path
from typing import Any

import esphome.codegen as cg
import esphome.config_validation as cv
import esphome.final_validate as fv
from esphome import automation
from esphome.components import light, sensor, text_sensor
from esphome.config_helpers import merge_config
from esphome.const import CONF_ID, CONF_VALUE, PLATFORM_ESP32, PLATFORM_HOST
from esphome.core import CORE, ID
from esphome.helpers import copy_file_if_changed

Config = dict[str, Any]
AUTO_LOAD = ["sensor", "text_sensor"]
HERE = Path(__file__).parent
EXPORTED = json.loads((HERE / "exported.json").read_text(encoding="utf-8"))
FIELDS = EXPORTED["fields"]  # each one's entities, as YAML would give them
SENSORS, TEXT_SENSORS = ("number", "confidence"), ("text", "status", "seen")
RAW_FORMATS = {"GRAYSCALE": "INKMOTE_GREY", "YUV422": "INKMOTE_YUYV", "RGB565": "INKMOTE_RGB565_BE"}

namespace = cg.esphome_ns.namespace("inkmote")
Watcher = namespace.class_("Watcher", cg.PollingComponent)
SetValueAction = namespace.class_("SetValueAction", automation.Action)

FIELD_SCHEMA = cv.Schema(
    {cv.Optional(key): sensor.sensor_schema() for key in SENSORS}
    | {cv.Optional(key): text_sensor.text_sensor_schema() for key in TEXT_SENSORS}
)


def _with_exported_entities(fields: Any) -> Config:
    if not isinstance(fields, dict):
        raise cv.Invalid(f"give settings under a field's name: {', '.join(FIELDS)}")
    return merge_config(FIELDS, fields)


CONFIG_SCHEMA = cv.All(
    cv.only_on([PLATFORM_ESP32, PLATFORM_HOST]),
    cv.Schema(
        {
            cv.GenerateID(): cv.declare_id(Watcher),
            cv.Optional("light"): cv.use_id(light.LightState),
            cv.Optional("warm_up", default="2s"): cv.positive_time_period_milliseconds,
            cv.Optional("save_interval", default="10min"): cv.All(
                cv.positive_time_period_milliseconds, cv.Range(min=cv.TimePeriod(minutes=1))
            ),
            cv.Optional("fields", default={}): cv.All(
                _with_exported_entities,
                cv.Schema({cv.Required(name): FIELD_SCHEMA for name in FIELDS}),
            ),
        }
    ).extend(cv.polling_component_schema("60s")),
)


def _frame_size(camera: Config) -> list[int]:
    """From the end of the C++ name, which `VGA` and `640x480` share."""
    name = str(camera["resolution"].enum_value)
    return [int(side) for side in name.rpartition("_")[2].split("X")]


def _is_raw(camera: Config) -> bool:
    """With a `jpeg_quality`, ESPHome turns any format into JPEG before listeners get it."""
    return camera["pixel_format"] != "JPEG" and not camera["jpeg_quality"]


def _check_camera(_: Config) -> None:
    if "camera" not in CORE.loaded_integrations:
        raise cv.Invalid("inkmote needs a camera; add `esp32_camera:`")
    if not (camera := fv.full_config.get().get("esp32_camera")):
        return
    size, wanted = _frame_size(camera), EXPORTED["frame_size"]
    is_smaller = size[0] < EXPORTED["least_size"][0] or size[1] < EXPORTED["least_size"][1]
    if is_smaller or (EXPORTED["has_reference"] and size != wanted):
        raise cv.Invalid(
            f"the fields do not suit frames of {size[0]}x{size[1]}; give `esp32_camera:` "
            f"`resolution: {wanted[0]}x{wanted[1]}`, or draw them on a new picture and export again"
        )
    if _is_raw(camera) and camera["pixel_format"] not in RAW_FORMATS:
        raise cv.Invalid(
            f"inkmote cannot read {camera['pixel_format']} frames; "
            f"set `pixel_format` to one of: JPEG, {', '.join(RAW_FORMATS)}"
        )


FINAL_VALIDATE_SCHEMA = _check_camera


def _copy_library() -> None:
    """ESPHome copies only a component's top folder, and includes each header there as C++."""
    source, target = HERE / "library", CORE.relative_src_path("inkmote")
    for file in target.rglob("*.[ch]"):
        if not (source / file.relative_to(target)).exists():
            file.unlink()
    for file in source.rglob("*.[ch]"):
        copy_file_if_changed(file, target / file.relative_to(source))


async def to_code(config: Config) -> None:
    _copy_library()
    watcher = cg.new_Pvariable(config[CONF_ID])
    await cg.register_component(watcher, config)
    cg.add(watcher.set_warm_up(config["warm_up"]))
    cg.add(watcher.set_save_interval(config["save_interval"]))
    if "light" in config:
        cg.add(watcher.set_light(await cg.get_variable(config["light"])))
    for index, name in enumerate(FIELDS):
        for key, settings in config["fields"][name].items():
            new = sensor.new_sensor if key in SENSORS else text_sensor.new_text_sensor
            cg.add(getattr(watcher.field(index), f"set_{key}")(await new(settings)))
    if (camera := CORE.config.get("esp32_camera")) and _is_raw(camera):
        pixels = cg.RawExpression(RAW_FORMATS[camera["pixel_format"]])
        cg.add(watcher.expect_raw_frames(*_frame_size(camera), pixels))
    if CORE.is_esp32:
        from esphome.components import esp32

        esp32.add_idf_component(name="espressif/esp_jpeg", ref="1.3.1")
        # The decoder in the ROM refuses grey JPEGs.
        esp32.add_idf_sdkconfig_option("CONFIG_JD_USE_ROM", False)


@automation.register_action(
    "inkmote.set_value",
    SetValueAction,
    cv.Schema(
        {
            cv.GenerateID(): cv.use_id(Watcher),
            cv.Required("field"): cv.templatable(cv.All(cv.string, cv.one_of(*FIELDS))),
            cv.Required(CONF_VALUE): cv.templatable(cv.string),
        }
    ),
    synchronous=True,
)
async def set_value_to_code(config: Config, action_id: ID, template: Any, arguments: Any) -> Any:
    action = cg.new_Pvariable(action_id, template, await cg.get_variable(config[CONF_ID]))
    cg.add(action.set_field(await cg.templatable(config["field"], arguments, cg.std_string)))
    cg.add(action.set_value(await cg.templatable(config[CONF_VALUE], arguments, cg.std_string)))
    return action
