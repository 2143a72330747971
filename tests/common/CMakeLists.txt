foreach(name IN ITEMS arithmetic index layout message registry)
  opweave_add_test(common_${name} test_${name}.c)
  target_link_libraries(common_${name} PRIVATE opweave::opweave)
endforeach()
