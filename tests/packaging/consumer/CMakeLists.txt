# A user's project, which gets opweave in the way that ROUTE names.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)
include(CTest)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(ROUTE STREQUAL "find_package")
  find_package(opweave 0.1 REQUIRED COMPONENTS openmp)
elseif(ROUTE STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(opweave GIT_REPOSITORY "${OPWEAVE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(opweave)
else()
  add_subdirectory("${OPWEAVE_CHECKOUT}" opweave)
endif()

add_executable(app app.c)
target_link_libraries(app PRIVATE opweave::opweave)

add_executable(app_cpp app.cpp)
target_link_libraries(app_cpp PRIVATE opweave::opweave)

add_executable(threaded threaded.c)
target_link_libraries(threaded PRIVATE opweave::openmp)

add_test(NAME threaded COMMAND threaded)
add_test(NAME app COMMAND app)
add_test(NAME app_cpp COMMAND app_cpp)

if(OWN_OPS)
  opweave_add_ops(left SCHEMA rotate.yaml STATIC)
  opweave_add_ops(right SCHEMA rotate.yaml SHARED TESTS)
  add_executable(own_ops own_ops.cpp)
  target_link_libraries(own_ops PRIVATE left right)
  add_test(NAME own_ops COMMAND own_ops)
endif()

if(CMAKE_C_FLAGS MATCHES "fast")
  add_executable(fast_math fast_math.c)
  target_link_libraries(fast_math PRIVATE opweave::opweave)
  add_test(NAME fast_math COMMAND fast_math)
endif()
