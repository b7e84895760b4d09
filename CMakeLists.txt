# Only ESP-IDF reads this file. PlatformIO adds firmware/app to the components itself.
cmake_minimum_required(VERSION 3.16)
list(APPEND EXTRA_COMPONENT_DIRS "${CMAKE_CURRENT_LIST_DIR}/firmware")
include($ENV{IDF_PATH}/tools/cmake/project.cmake)
project(inkmote)
