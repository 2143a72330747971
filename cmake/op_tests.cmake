# The generated tests of a library of ops.
include_guard(GLOBAL)

# Defines opweave::cmocka if CMocka is installed. Its own package files differ between versions.
function(_opweave_find_cmocka)
  cmake_parse_arguments(PARSE_ARGV 0 arg "REQUIRED" "" "")
  if(TARGET opweave::cmocka)
    return()
  endif()
  find_path(CMOCKA_INCLUDE_DIR cmocka.h)
  find_library(CMOCKA_LIBRARY cmocka)
  mark_as_advanced(CMOCKA_INCLUDE_DIR CMOCKA_LIBRARY)
  if(CMOCKA_INCLUDE_DIR AND CMOCKA_LIBRARY)
    add_library(opweave::cmocka UNKNOWN IMPORTED GLOBAL)
    set_target_properties(opweave::cmocka PROPERTIES
      IMPORTED_LOCATION "${CMOCKA_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${CMOCKA_INCLUDE_DIR}")
  elseif(arg_REQUIRED)
    message(FATAL_ERROR "opweave's tests need CMocka (Debian and Ubuntu: libcmocka-dev).")
  endif()
endfunction()

# One harness serves every library in a build.
function(_opweave_add_harness)
  if(TARGET opweave_harness)
    return()
  endif()
  _opweave_find_cmocka(REQUIRED)
  _opweave_root(root)
  _opweave_glob(sources tests/harness/src/*.c)
  add_library(opweave_harness STATIC ${sources})
  _opweave_set_float_rules(opweave_harness)
  target_include_directories(opweave_harness PUBLIC "${root}/tests/harness/include")
  target_link_libraries(opweave_harness PUBLIC opweave::opweave opweave::cmocka m)
endfunction()

# Adds the static library <library>_suite: what the harness is told of the ops that are built, with
# their reference loops.
function(_opweave_add_op_suite library)
  get_target_property(folder ${library} OPWEAVE_GENERATED_DIR)
  get_target_property(built ${library} OPWEAVE_OPS)
  get_target_property(definitions ${library} OPWEAVE_DEFINITIONS)
  _opweave_add_harness()

  include("${folder}/ops.cmake")
  add_library(${library}_suite STATIC "${folder}/tests/suite.c")
  foreach(name c_name IN ZIP_LISTS op_names op_c_names)
    if(name IN_LIST built)
      target_sources(${library}_suite PRIVATE "${folder}/ops/${c_name}.c"
                                              "${folder}/tests/ops/${c_name}.c")
    endif()
  endforeach()
  # The reference loops use symbols that a shared library hides.
  target_sources(${library}_suite PRIVATE
    "$<$<STREQUAL:$<TARGET_PROPERTY:${library},TYPE>,SHARED_LIBRARY>:$<TARGET_OBJECTS:${library}>>")
  _opweave_set_float_rules(${library}_suite)
  target_compile_definitions(${library}_suite PRIVATE OW_REFERENCE ${definitions})
  target_compile_options(${library}_suite PRIVATE "$<$<CONFIG:Release>:-O1>") # Builds sooner.
  target_link_libraries(${library}_suite PUBLIC opweave_harness ${library} opweave::runtime)
endfunction()

# Adds the program <library>_tests, and a test <library>.<op> for each op that is built.
function(_opweave_add_op_tests library)
  get_target_property(folder ${library} OPWEAVE_GENERATED_DIR)
  get_target_property(built ${library} OPWEAVE_OPS)
  if(built STREQUAL "")
    return()
  endif()
  _opweave_add_op_suite(${library})
  add_executable(${library}_tests "${folder}/tests/main.c")
  _opweave_set_float_rules(${library}_tests)
  target_link_libraries(${library}_tests PRIVATE ${library}_suite)
  set(options "")
  if(OPWEAVE_SANITIZE OR CMAKE_CROSSCOMPILING)
    set(options --calls 45) # Calls are slow there. These few still reach every size.
  endif()
  foreach(name IN LISTS built)
    add_test(NAME ${library}.${name} COMMAND ${library}_tests ${options} ${name})
  endforeach()
endfunction()
