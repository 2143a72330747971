if(OPWEAVE_PYTHON AND TARGET image_example)
  opweave_add_pytest(image_example tests/examples)
  set_tests_properties(image_example PROPERTIES
    ENVIRONMENT "IMAGE_EXAMPLE=$<TARGET_FILE:image_example>")
endif()
