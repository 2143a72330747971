if(NOT OPWEAVE_PYTHON OR OPWEAVE_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

# What a page's C is compiled with, as a response file.
set(flags "-I$<JOIN:$<TARGET_PROPERTY:opweave,INTERFACE_INCLUDE_DIRECTORIES>,\"\n\"-I>"
          "$<TARGET_FILE:opweave>" "-Wl,-rpath,$<TARGET_FILE_DIR:opweave>" -lm)
list(JOIN flags "\"\n\"" flags)
set(flags_file "${CMAKE_CURRENT_BINARY_DIR}/flags-$<CONFIG>")
file(GENERATE OUTPUT "${flags_file}" CONTENT "\"${flags}\"\n${CMAKE_C_FLAGS}\n")

opweave_add_pytest(docs tests/docs -m "not package")
set_tests_properties(docs PROPERTIES
  ENVIRONMENT "CC=${CMAKE_C_COMPILER};OPWEAVE_FLAGS_FILE=${flags_file}")
