find_package(Threads REQUIRED)

foreach(topic concurrent_calls null_pointers odd_outputs overflow unmapped_pages)
  opweave_add_test(limits_${topic} test_${topic}.c)
  target_link_libraries(limits_${topic} PRIVATE opweave_suite Threads::Threads)
endforeach()

# A sanitizer or an emulator would take minutes over these.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8
   AND NOT OPWEAVE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  opweave_add_test(limits_huge_tensors test_huge_tensors.c)
  target_link_libraries(limits_huge_tensors PRIVATE opweave::opweave)
  target_compile_definitions(limits_huge_tensors PRIVATE _GNU_SOURCE)
  set_tests_properties(limits_huge_tensors PROPERTIES LABELS huge)
endif()
