# A relocatable install. The Python package is one too.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/opweave")

install(TARGETS opweave opweave_runtime EXPORT opweave)
install(DIRECTORY include/ generated/include/ "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)

install(FILES ops.yaml DESTINATION "${root_dir}")
install(FILES cmake/add_ops.cmake cmake/generator.cmake cmake/op_tests.cmake cmake/openmp.cmake
        DESTINATION "${root_dir}/cmake")
install(DIRECTORY ops DESTINATION "${root_dir}")
if(NOT python_package) # pyproject.toml adds them there.
  install(DIRECTORY codegen templates DESTINATION "${root_dir}" PATTERN __pycache__ EXCLUDE)
endif()
install(DIRECTORY src/ generated/kernels DESTINATION "${root_dir}/src" FILES_MATCHING PATTERN *.h)
install(DIRECTORY src/adapters DESTINATION "${root_dir}/src")
install(DIRECTORY tests/harness DESTINATION "${root_dir}/tests" FILES_MATCHING PATTERN *.[ch])

configure_package_config_file(cmake/opweave-config.cmake.in package/opweave-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS root_dir NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/opweave-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
install(EXPORT opweave NAMESPACE opweave:: FILE opweave-targets.cmake DESTINATION "${package_dir}")

# pkg-config finds the headers relative to its own file.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}"
           OUTPUT_VARIABLE includedir_from_libdir)
get_target_property(libraries opweave LINK_LIBRARIES)
set(libm "")
if("m" IN_LIST libraries)
  set(libm " -lm")
endif()
configure_file(cmake/opweave.pc.in opweave.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/opweave.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
