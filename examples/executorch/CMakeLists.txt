cmake_minimum_required(VERSION 3.28) # For the targets of the executorch wheel.
project(opweave_executorch_example LANGUAGES CXX)

find_package(executorch REQUIRED)
find_package(opweave REQUIRED)

add_executable(app app.cpp)
target_link_libraries(app PRIVATE executorch::kernels_optimized executorch::backend_xnnpack)
target_link_libraries(app PRIVATE opweave::executorch)

# For compare.py.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind REQUIRED)
nanobind_add_module(runner NB_SUPPRESS_WARNINGS NOMINSIZE runner.cpp)
target_link_libraries(runner PRIVATE
  executorch::kernels_optimized executorch::backend_xnnpack opweave::executorch)
