# The extension module behind executorch_peer.py. The script `build` beside it builds it.
cmake_minimum_required(VERSION 3.28)
project(executorch_peer LANGUAGES CXX)

find_package(executorch REQUIRED COMPONENTS kernels_optimized)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind REQUIRED)

nanobind_add_module(stock_kernels NB_SUPPRESS_WARNINGS stock_kernels.cpp)
target_link_libraries(stock_kernels PRIVATE executorch::kernels_optimized)
