# The binding is all headers and one source, so it is compiled with the application's own
# ExecuTorch and that build's options (logging, profiling, the thread pool). opweave itself builds
# without either.
add_library(opweave_executorch INTERFACE)
add_library(opweave::executorch ALIAS opweave_executorch)
set_target_properties(opweave_executorch PROPERTIES EXPORT_NAME executorch)
target_include_directories(opweave_executorch INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_compile_features(opweave_executorch INTERFACE cxx_std_17)
target_link_libraries(opweave_executorch INTERFACE opweave)

add_library(opweave_executorch_backend INTERFACE)
add_library(opweave::executorch_backend ALIAS opweave_executorch_backend)
set_target_properties(opweave_executorch_backend PROPERTIES EXPORT_NAME executorch_backend)
target_sources(opweave_executorch_backend INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/backend.cpp>"
  "$<INSTALL_INTERFACE:${root_dir}/src/adapters/backend.cpp>")
target_link_libraries(opweave_executorch_backend INTERFACE opweave_executorch)

if(OPWEAVE_INSTALL)
  install(TARGETS opweave_executorch opweave_executorch_backend EXPORT opweave)
  install(FILES backend.cpp DESTINATION "${root_dir}/src/adapters")
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
