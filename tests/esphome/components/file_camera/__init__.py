import esphome.codegen as cg
import esphome.config_validation as cv

AUTO_LOAD = ["camera"]
FileCamera = cg.esphome_ns.namespace("file_camera").class_("FileCamera", cg.Component)
CONFIG_SCHEMA = cv.Schema({cv.GenerateID(): cv.declare_id(FileCamera)})


async def to_code(config):
    await cg.register_component(cg.new_Pvariable(config["id"]), config)
