# The extension module of the Python package. pip builds it, as pyproject.toml describes.
enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(opweave_python NB_SUPPRESS_WARNINGS NOMINSIZE LTO
  src/arguments.cpp src/array.cpp src/call.cpp src/dlpack.cpp src/function.cpp src/graph.cpp
  src/module.cpp src/numpy.cpp src/plan.cpp src/pytorch.cpp src/registry.cpp src/trace.cpp
  src/values.cpp)
set_target_properties(opweave_python PROPERTIES OUTPUT_NAME _native CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(opweave_python PRIVATE opweave::opweave Python::NumPy)
_opweave_set_float_rules(opweave_python)
if(TARGET opweave::openmp)
  target_link_libraries(opweave_python PRIVATE opweave::openmp)
  target_compile_definitions(opweave_python PRIVATE OPWEAVE_HAS_OPENMP)
endif()

set(stubs "${PROJECT_SOURCE_DIR}/generated/python/ops.pyi")
install(TARGETS opweave_python LIBRARY DESTINATION .)
install(FILES "${stubs}" DESTINATION .)
# Imported as a module, the stubs also give each function its signature and docstring.
install(FILES "${stubs}" DESTINATION . RENAME _stubs.py)
