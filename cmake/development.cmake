# What only a build of opweave by itself has: defaults, warnings, sanitizers and `regenerate`.

option(OPWEAVE_WERROR "Treat warnings as errors" OFF)
option(OPWEAVE_GENERATED_TESTS_ONLY "Leave out examples, benchmarks and hand-written tests" OFF)
set(OPWEAVE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

# The examples, benchmarks and hand-written tests may use any op, dtype, rank and message.
set(whole_runtime OFF)
set(whole_library OFF)
if(NOT OPWEAVE_DTYPES AND OPWEAVE_MAX_RANK EQUAL 16 AND OPWEAVE_MESSAGES
   AND NOT OPWEAVE_GENERATED_TESTS_ONLY)
  set(whole_runtime ON)
  if(NOT OPWEAVE_OPS)
    set(whole_library ON)
  endif()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wshadow;-Wvla;-Wundef;-Wstrict-prototypes>")
if(OPWEAVE_WERROR)
  add_compile_options(-Werror)
endif()
if(OPWEAVE_SANITIZE)
  add_compile_options(-fsanitize=${OPWEAVE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPWEAVE_SANITIZE})
endif()

# Tests that were asked for must have what they need. Otherwise the choice is made anew each time,
# so that installing what was missing is enough to turn them on.
if(BUILD_TESTING)
  _opweave_find_cmocka(REQUIRED)
  _opweave_find_python(REQUIRED)
elseif(NOT DEFINED BUILD_TESTING AND NOT CMAKE_CROSSCOMPILING)
  _opweave_find_cmocka()
  if(NOT TARGET opweave::cmocka)
    message(STATUS "Tests are OFF: CMocka was not found. scripts/test installs it.")
  else()
    set(BUILD_TESTING ON)
    _opweave_find_python()
    if(NOT OPWEAVE_PYTHON)
      message(STATUS "Tests that run the generator are OFF: no Python with PyYAML and Jinja2 "
                     "was found. scripts/test installs one.")
    endif()
  endif()
endif()

add_custom_target(regenerate
  COMMAND "${CMAKE_COMMAND}" "-DOPWEAVE_PYTHON:STRING=${OPWEAVE_PYTHON}" -P cmake/regenerate.cmake
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Generating from ops.yaml"
  VERBATIM)
