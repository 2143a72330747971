add_library(hostile_calls STATIC corrupt.c hostile.c target.c)
target_include_directories(hostile_calls PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(hostile_calls PUBLIC opweave_suite)

opweave_add_test(hostile_calls_test test_hostile_calls.c)
target_link_libraries(hostile_calls_test PRIVATE hostile_calls)

# Clang only. libFuzzer is guided by the edges of the library and the reference loops, not by those
# of the harness, and tracing comparisons would cost more calls than it gains.
if(CMAKE_C_FLAGS MATCHES "-fsanitize-coverage=")
  add_executable(fuzz_ops target.c)
  target_link_libraries(fuzz_ops PRIVATE hostile_calls)
  target_link_options(fuzz_ops PRIVATE -fsanitize=fuzzer)
  foreach(target opweave_harness hostile_calls fuzz_ops)
    target_compile_options(${target} PRIVATE -fno-sanitize-coverage=inline-8bit-counters,pc-table)
  endforeach()
endif()
