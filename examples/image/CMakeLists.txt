add_executable(image_example main.c model_input.c ppm.c scene.c speed.c)
target_link_libraries(image_example PRIVATE opweave::opweave)
