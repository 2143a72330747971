# Tests of the harness itself, which cmake/op_tests.cmake builds.
opweave_add_test(harness_elements tests/test_elements.c)
target_link_libraries(harness_elements PRIVATE opweave_harness)

opweave_add_test(harness_faults tests/test_faults.c)
target_link_libraries(harness_faults PRIVATE opweave_suite)

if(OPWEAVE_PYTHON)
  opweave_add_ops(harness_ops SCHEMA tests/user_ops.yaml)
  _opweave_add_op_suite(harness_ops)
  opweave_add_test(harness_user_ops tests/test_user_ops.c)
  target_link_libraries(harness_user_ops PRIVATE harness_ops_suite)
endif()
