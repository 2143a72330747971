foreach(name IN ITEMS indices outputs plans row_lengths)
  opweave_add_test(plan_${name} test_${name}.c)
  target_link_libraries(plan_${name} PRIVATE opweave::opweave)
endforeach()
