# Finds a Python that can run the generator, and runs it. Also works under `cmake -P`.
include_guard(GLOBAL)

# The folder that holds codegen/, templates/, src/ and tests/harness/. An install mirrors them.
function(_opweave_root result)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  set(${result} "${root}" PARENT_SCOPE)
endfunction()

# The files that match the patterns in ARGN, which start at the root and also match in subfolders.
function(_opweave_glob result)
  _opweave_root(root)
  string(REGEX REPLACE "[[*?]" "[\\0]" literal_root "${root}")
  set(files "")
  foreach(pattern IN LISTS ARGN)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS "${literal_root}/${pattern}")
    list(APPEND files ${found})
  endforeach()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

# Sets OPWEAVE_PYTHON to the first suitable interpreter, unless the user has chosen one.
function(_opweave_find_python)
  cmake_parse_arguments(PARSE_ARGV 0 arg "REQUIRED" "" "")
  set(OPWEAVE_PYTHON "" CACHE STRING "A Python with PyYAML and Jinja2, to run the generator")
  _opweave_root(root)
  if(OPWEAVE_PYTHON)
    set(candidates "${OPWEAVE_PYTHON}")
  else()
    string(REGEX MATCH "^(.*)/lib/python[^/]*/site-packages/opweave$" is_package "${root}")
    set(beside_root "${root}/.venv")
    if(is_package)
      set(beside_root "${CMAKE_MATCH_1}")
    endif()
    set(candidates ${Python_EXECUTABLE} ${Python3_EXECUTABLE} "${CMAKE_SOURCE_DIR}/.venv/bin/python"
                   "${beside_root}/bin/python" python3 python /usr/bin/python3)
    list(REMOVE_DUPLICATES candidates)
  endif()

  foreach(candidate IN LISTS candidates)
    execute_process(
      COMMAND "${candidate}" -c
              "import sys, jinja2, yaml; assert sys.version_info >= (3, 10); print(sys.executable)"
      OUTPUT_VARIABLE python OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status ERROR_QUIET)
    if(status EQUAL 0)
      set_property(CACHE OPWEAVE_PYTHON PROPERTY VALUE "${python}")
      return()
    endif()
  endforeach()

  if(arg_REQUIRED OR OPWEAVE_PYTHON)
    list(JOIN candidates "\n  " tried)
    message(FATAL_ERROR
      "opweave's generator needs Python 3.10 or later with PyYAML and Jinja2. Tried:\n  ${tried}\n"
      "Name one with -DOPWEAVE_PYTHON=PATH, or make one in ${CMAKE_SOURCE_DIR}:\n"
      "  python3 -m venv .venv && .venv/bin/pip install pyyaml jinja2\n")
  endif()
endfunction()

# Runs `opweave generate SCHEMA ...`, which reports a schema's mistakes itself.
function(_opweave_generate schema)
  _opweave_find_python(REQUIRED)
  _opweave_root(root)
  execute_process(COMMAND "${OPWEAVE_PYTHON}" -B -m codegen generate "${schema}" ${ARGN}
                  WORKING_DIRECTORY "${root}" RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Nothing was generated from ${schema}: see above.")
  endif()
endfunction()
