if(NOT OPWEAVE_PYTHON)
  return()
endif()

opweave_add_pytest(formula_classes tests/language)
opweave_add_ops(language SCHEMA ops.yaml TESTS)
opweave_add_ops(wrong SCHEMA wrong.yaml TESTS)

set(random_schema "${CMAKE_CURRENT_BINARY_DIR}/random_formulas.yaml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS random_formulas.py)
execute_process(COMMAND "${OPWEAVE_PYTHON}" random_formulas.py "${random_schema}"
                WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
opweave_add_ops(random_formulas SCHEMA "${random_schema}" TESTS)

opweave_add_test(language_boxes test_boxes.c)
target_link_libraries(language_boxes PRIVATE language)

opweave_add_test(language_arguments test_arguments.c)
target_link_libraries(language_arguments PRIVATE language)

opweave_add_ops(layers SCHEMA "${PROJECT_SOURCE_DIR}/examples/custom_ops/layers.yaml" TESTS)
opweave_add_ops(computed SCHEMA computed.yaml TESTS)
opweave_add_ops(batches SCHEMA batches.yaml TESTS)
