# The binding is all headers, so it is compiled with the application's own ExecuTorch and that
# build's options (logging, profiling, the thread pool). opweave itself builds without either.
add_library(opweave_executorch INTERFACE)
add_library(opweave::executorch ALIAS opweave_executorch)
set_target_properties(opweave_executorch PROPERTIES EXPORT_NAME executorch)
target_include_directories(opweave_executorch INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_compile_features(opweave_executorch INTERFACE cxx_std_17)
target_link_libraries(opweave_executorch INTERFACE opweave)

if(OPWEAVE_INSTALL)
  install(TARGETS opweave_executorch EXPORT opweave)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
