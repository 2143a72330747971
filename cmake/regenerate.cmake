# The `regenerate` target. It looks for Python when it runs, so that configuring needs none.
cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/generator.cmake")
_opweave_generate(ops.yaml --out generated)
