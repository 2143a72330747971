find_package(Threads REQUIRED)

opweave_add_test(engine_moves test_moves.c scene.c random_scenes.c)
opweave_add_test(engine_threads test_threads.c scene.c random_scenes.c)
target_link_libraries(engine_threads PRIVATE Threads::Threads)

if(CMAKE_CROSSCOMPILING)
  target_compile_definitions(engine_moves PRIVATE EMULATED)
endif()
