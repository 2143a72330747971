cmake_minimum_required(VERSION 3.22)
project(own_ops C)

find_package(opweave REQUIRED)
opweave_add_ops(my_ops SCHEMA my_ops.yaml SHARED)
opweave_add_ops(taken SCHEMA taken.yaml SHARED)
opweave_add_ops(language SCHEMA ../../language/ops.yaml SHARED)

add_library(other_rank SHARED other_rank.c)
target_link_libraries(other_rank PRIVATE opweave::opweave)
