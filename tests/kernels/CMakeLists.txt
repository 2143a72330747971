if(NOT CMAKE_CROSSCOMPILING)
  opweave_add_pytest(kernels tests/kernels)
endif()
