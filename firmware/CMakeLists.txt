# The library as an ESP-IDF component.
idf_component_register(SRC_DIRS src src/prepare src/page src/network src/native src/decode INCLUDE_DIRS src)
target_compile_options(${COMPONENT_LIB} PRIVATE -O2)
target_compile_definitions(${COMPONENT_LIB} PUBLIC INKMOTE_WITH_TFLM)
