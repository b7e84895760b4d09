# The serial firmware's main component under ESP-IDF, where a component is named for its folder.
idf_component_register(SRC_DIRS . model ports/esp_idf PRIV_REQUIRES firmware driver)
idf_component_optional_requires(PRIVATE camera_port)
