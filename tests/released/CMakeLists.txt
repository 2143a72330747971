# What was written for a release, which is unpacked in RELEASE, against an install of today's library.
cmake_minimum_required(VERSION 3.22)
project(released C)
enable_testing()
find_package(opweave REQUIRED)

add_subdirectory("${RELEASE}/examples/custom_ops" custom_ops)
add_subdirectory("${RELEASE}/examples/image" image)
add_test(NAME image COMMAND image_example "${PROJECT_BINARY_DIR}")

# Their generated tests hold each op to the examples that it was released with.
opweave_add_ops(version1 SCHEMA "${RELEASE}/tests/codegen/version1.yaml" TESTS)
opweave_add_ops(wrong SCHEMA "${RELEASE}/tests/language/wrong.yaml" TESTS)

opweave_add_ops(mine SCHEMA now_shipped.yaml SHARED)
add_executable(now_shipped now_shipped.c)
target_link_libraries(now_shipped PRIVATE mine)
add_test(NAME now_shipped COMMAND now_shipped)
