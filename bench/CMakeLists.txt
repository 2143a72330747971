add_executable(opweave_sweep sweep.c sweep_cases.c)
target_link_libraries(opweave_sweep PRIVATE opweave::opweave m)

add_executable(opweave_small_calls small_calls.c)
target_link_libraries(opweave_small_calls PRIVATE opweave::opweave)
