# Firmware that works on int8 tensors. Configure it with cmake/toolchains/cortex-m.cmake.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "The type of build")
project(firmware LANGUAGES C)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Generic")
  message(FATAL_ERROR "Configure an empty folder with --toolchain cmake/toolchains/cortex-m.cmake")
endif()

set(PROGRAM moves CACHE STRING "moves calls three ops, and chain runs a fused graph")
if(PROGRAM STREQUAL "moves")
  set(OPWEAVE_OPS permute_copy cat constant_pad_nd)
  set(OPWEAVE_DTYPES int8)
  set(ram 16384)
else()
  set(OPWEAVE_OPS dequantize_per_tensor sub mul quantize_per_tensor)
  set(OPWEAVE_DTYPES int8 float32)
  set(ram 131072)
endif()
set(OPWEAVE_MAX_RANK 6)
set(OPWEAVE_SIMD OFF)
option(OPWEAVE_MESSAGES "Say why a call failed, for about 4 KB more" OFF)
add_subdirectory(../.. opweave)

add_executable(firmware ${PROGRAM}.c board.c)
target_link_libraries(firmware PRIVATE opweave::opweave)
target_link_options(firmware PRIVATE
  -nostartfiles --specs=nano.specs -Wl,--gc-sections,--defsym=ram_bytes=${ram}
  -T "${PROJECT_SOURCE_DIR}/firmware.ld")
set_target_properties(firmware PROPERTIES
  SUFFIX .elf LINK_DEPENDS "${PROJECT_SOURCE_DIR}/firmware.ld")
