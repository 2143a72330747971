# Defines opweave::openmp, the thread adapter, if the compiler has OpenMP. Each compiler has its own
# OpenMP runtime, so an install carries the adapter's source and its users compile it.
if(CMAKE_C_COMPILER_LOADED AND NOT CMAKE_SYSTEM_NAME STREQUAL "Generic")
  find_package(OpenMP QUIET COMPONENTS C)
endif()
if(OpenMP_C_FOUND AND NOT TARGET opweave::openmp)
  add_library(opweave_openmp STATIC EXCLUDE_FROM_ALL
              "${CMAKE_CURRENT_LIST_DIR}/../src/adapters/openmp.c")
  add_library(opweave::openmp ALIAS opweave_openmp)
  _opweave_set_build_flags(opweave_openmp)
  target_link_libraries(opweave_openmp PUBLIC opweave::opweave PRIVATE OpenMP::OpenMP_C)
endif()
