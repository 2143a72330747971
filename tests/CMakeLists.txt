# opweave_add_test(<name> <source>...)
#
# Adds a CMocka program that can include the internal headers, and those of tests/.
function(opweave_add_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE opweave::runtime opweave::cmocka)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# opweave_add_pytest(<name> <argument>...)
#
# Adds a run of pytest from the top of the checkout, if there is a Python.
function(opweave_add_pytest name)
  if(OPWEAVE_PYTHON)
    add_test(NAME ${name} COMMAND "${OPWEAVE_PYTHON}" -m pytest -q ${ARGN}
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES LABELS python)
  endif()
endfunction()

_opweave_add_op_tests(opweave)

if(OPWEAVE_PYTHON)
  add_test(NAME generated_is_current
           COMMAND "${OPWEAVE_PYTHON}" -m codegen generate ops.yaml --out generated --check
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(generated_is_current PROPERTIES LABELS python)
endif()

if(NOT whole_library)
  message(STATUS "This build is selective: tests that need what it leaves out are OFF.")
  if(whole_runtime)
    add_subdirectory(engine)
  endif()
  return()
endif()

_opweave_glob(suites tests/*/CMakeLists.txt)
list(FILTER suites INCLUDE REGEX "/tests/[^/]+/CMakeLists.txt$")
list(FILTER suites EXCLUDE REGEX "/(executorch|released)/CMakeLists.txt$") # Projects of their own.
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
