# A project of its own, as an application's would be. .ci/suites/*-executorch builds and runs it.
cmake_minimum_required(VERSION 3.28)
project(opweave_executorch_tests LANGUAGES C CXX)

find_package(executorch REQUIRED COMPONENTS kernels_optimized backend_xnnpack)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_package(opweave REQUIRED)

opweave_add_ops(test_ops SCHEMA test_ops.yaml SHARED)
opweave_add_ops(other_ops SCHEMA other_ops.yaml)

# Warnings count in the binding's headers too.
set_target_properties(opweave::opweave opweave::executorch PROPERTIES SYSTEM OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror)

add_library(model_runner OBJECT run_model.cpp)
target_link_libraries(model_runner PUBLIC executorch::runtime opweave::executorch_backend test_ops)
add_executable(run_model)
target_link_libraries(run_model PRIVATE
  model_runner executorch::kernels_optimized executorch::backend_xnnpack)
add_executable(run_model_without_stock_kernels)
target_link_libraries(run_model_without_stock_kernels PRIVATE model_runner)

add_executable(test_kernels test_kernels.cpp)
target_link_libraries(test_kernels PRIVATE
  executorch::kernels_optimized opweave::executorch test_ops other_ops "${CMOCKA_LIBRARY}")

# As a small source build has it: no thread pool, profiler, log, exceptions or RTTI.
add_executable(minimal_runtime minimal_runtime.cpp)
target_link_libraries(minimal_runtime PRIVATE opweave::executorch
  "$<TARGET_FILE:executorch::runtime>")
target_include_directories(minimal_runtime SYSTEM PRIVATE ${EXECUTORCH_INCLUDE_DIRS})
target_compile_definitions(minimal_runtime PRIVATE
  C10_USING_CUSTOM_GENERATED_MACROS ET_LOG_ENABLED=0)
target_compile_options(minimal_runtime PRIVATE -fno-exceptions -fno-rtti)
