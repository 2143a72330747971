opweave_add_test(test_indexed main.c operands.c test_moves.c test_scans.c test_selects.c
                 test_tables.c)
target_link_libraries(test_indexed PRIVATE opweave_harness)
