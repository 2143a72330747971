add_library(graph_sketches STATIC drawing.c sketch.c trial.c)
target_include_directories(graph_sketches PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(graph_sketches PUBLIC opweave_harness opweave::runtime)

foreach(name IN ITEMS fusion random refusals)
  opweave_add_test(graph_${name} test_${name}.c)
  target_link_libraries(graph_${name} PRIVATE graph_sketches)
endforeach()

# As fuzz_ops is.
if(CMAKE_C_FLAGS MATCHES "-fsanitize-coverage=")
  add_executable(fuzz_graphs fuzz.c)
  target_link_libraries(fuzz_graphs PRIVATE graph_sketches)
  target_link_options(fuzz_graphs PRIVATE -fsanitize=fuzzer)
  foreach(target graph_sketches fuzz_graphs)
    target_compile_options(${target} PRIVATE -fno-sanitize-coverage=inline-8bit-counters,pc-table)
  endforeach()
endif()
