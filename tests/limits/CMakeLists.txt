find_package(Threads REQUIRED)

function(add_limits_test topic)
  opweave_add_test(limits_${topic} test_${topic}.c)
  target_link_libraries(limits_${topic} PRIVATE opweave_suite Threads::Threads)
endfunction()

foreach(topic concurrent_calls null_pointers odd_outputs overflow)
  add_limits_test(${topic})
endforeach()

# The rest would be too slow under a sanitizer or an emulator, or would measure it.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR OPWEAVE_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_limits_test(unmapped_pages)

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_limits_test(huge_tensors)
  target_compile_definitions(limits_huge_tensors PRIVATE _GNU_SOURCE)
  set_tests_properties(limits_huge_tensors PROPERTIES LABELS huge)
endif()

if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT CMAKE_C_FLAGS)
  add_limits_test(stack)
  target_sources(limits_stack PRIVATE painted_stack.c)
  target_link_libraries(limits_stack PRIVATE graph_sketches)
  if(OPWEAVE_PYTHON)
    foreach(library language batches)
      opweave_add_test(limits_${library}_stack test_own_stack.c painted_stack.c)
      target_link_libraries(limits_${library}_stack PRIVATE ${library}_suite)
    endforeach()
  endif()
  if(NOT BUILD_SHARED_LIBS)
    add_test(NAME limits_symbols
             COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:opweave>"
                     -P "${CMAKE_CURRENT_SOURCE_DIR}/test_symbols.cmake")
  endif()
endif()
