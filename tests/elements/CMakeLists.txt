opweave_add_test(test_elements test_elements.c)
opweave_add_test(test_casts test_casts.c)
target_link_libraries(test_casts PRIVATE opweave_harness)
