# The library, and the runtime that users' ops link.

_opweave_select()
set(OW_SIMD ${OPWEAVE_SIMD})
if(OPWEAVE_SMALL_STACK STREQUAL "" AND NOT OPWEAVE_SIMD)
  set(OW_SMALL_STACK ON)
else()
  set(OW_SMALL_STACK ${OPWEAVE_SMALL_STACK})
endif()
set(OW_MESSAGES ${OPWEAVE_MESSAGES})
configure_file(cmake/config.h.in include/opweave/config.h)

_opweave_glob(runtime_sources
  src/common/*.c src/run/*.c src/lower/*.c src/walk/*.c src/call/*.c src/graph/*.c
  generated/kernels/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "/kernels/map/[^/]+$") # They go with the ops.
set(public_includes
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/generated/include>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set(internal_includes
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/generated>"
  "$<INSTALL_INTERFACE:${root_dir}/src>")

add_library(opweave ${runtime_sources})
add_library(opweave::opweave ALIAS opweave)
_opweave_set_build_flags(opweave)
_opweave_add_generated_sources(opweave "${PROJECT_SOURCE_DIR}/generated" ${selected_ops})
target_include_directories(opweave PUBLIC ${public_includes} PRIVATE ${internal_includes})

# Generated ops call internal functions, which a shared opweave does not export: they link a hidden
# copy instead. A static opweave is that copy already.
get_target_property(library_type opweave TYPE)
if(library_type STREQUAL "SHARED_LIBRARY")
  set_target_properties(opweave PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  add_library(opweave_runtime STATIC ${runtime_sources})
  _opweave_set_build_flags(opweave_runtime)
  target_compile_definitions(opweave_runtime PRIVATE OW_API=)
  target_include_directories(opweave_runtime PRIVATE ${internal_includes})
  target_link_libraries(opweave_runtime PUBLIC opweave)
  if(NOT OPWEAVE_INSTALL)
    set_target_properties(opweave_runtime PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
else()
  target_compile_definitions(opweave PRIVATE OW_API=)
  add_library(opweave_runtime INTERFACE)
  target_link_libraries(opweave_runtime INTERFACE opweave)
endif()
add_library(opweave::runtime ALIAS opweave_runtime)
set_target_properties(opweave_runtime PROPERTIES EXPORT_NAME runtime)
target_include_directories(opweave_runtime INTERFACE ${internal_includes})
