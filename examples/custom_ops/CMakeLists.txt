# A project with ops of its own, built against an installed opweave.
cmake_minimum_required(VERSION 3.22)
project(custom_ops LANGUAGES C)
enable_testing()

find_package(opweave 0.1 REQUIRED)
opweave_add_ops(my_ops SCHEMA my_ops.yaml TESTS)

add_executable(upscale upscale.c)
target_link_libraries(upscale PRIVATE my_ops)
add_test(NAME upscale COMMAND upscale)
