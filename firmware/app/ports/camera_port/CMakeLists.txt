# A component of its own, so that only the camera boards download and build the driver.
idf_component_register(SRCS camera_port.c INCLUDE_DIRS . PRIV_REQUIRES driver)
target_compile_definitions(${COMPONENT_LIB} PUBLIC PORT_HAS_CAMERA)
