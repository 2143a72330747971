if(NOT OPWEAVE_PYTHON)
  return()
endif()

opweave_add_ops(version1 SCHEMA version1.yaml TESTS)
opweave_add_ops(awkward SCHEMA awkward.yaml TESTS)
opweave_add_test(awkward_messages test_messages.c)
target_link_libraries(awkward_messages PRIVATE awkward)

if(NOT CMAKE_CROSSCOMPILING)
  opweave_add_pytest(generator tests/codegen)
  set_tests_properties(generator PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER}")
endif()
