# opweave_add_ops, and what it shares with the build of the shipped ops.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/generator.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/op_tests.cmake")

# Results depend on NaN, infinity and each rounding, so a parent project's -ffast-math is undone.
# Linked with that or -Ofast, a shared library would make its process flush subnormals to zero.
function(_opweave_set_float_rules target)
  set(rules -ffp-contract=off -fno-fast-math -fno-math-errno)
  target_compile_options(${target} PRIVATE ${rules})
  target_link_options(${target} PRIVATE ${rules} -fno-unsafe-math-optimizations -O2)
endfunction()

# How the runtime and generated ops are compiled. None of it reaches a target's users.
function(_opweave_set_build_flags target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
  get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
  if(has_shared_libraries)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()

  _opweave_set_float_rules(${target})
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY" AND WIN32)
    target_compile_definitions(${target} PRIVATE "OW_API=__declspec(dllexport)")
  elseif(type STREQUAL "SHARED_LIBRARY")
    target_link_options(${target} PRIVATE "LINKER:$<IF:$<PLATFORM_ID:Darwin>,-dead_strip,--gc-sections>")
  endif()

  # GCC spills vectors as if Windows aligned its stack for them.
  if(MINGW AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    target_compile_options(${target} PRIVATE "$<$<C_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>")
  endif()

  # A project that chooses no build type still gets fast kernels.
  if(NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
    target_compile_options(${target} BEFORE PRIVATE "$<$<CONFIG:>:-O3>")
  endif()
endfunction()

# Adds the ops that were generated into `folder`, or those in ARGN, and their registry.
function(_opweave_add_generated_sources target folder)
  include("${folder}/ops.cmake")
  set(built "")
  set(left_out "")
  set(libm "")
  foreach(name c_name IN ZIP_LISTS op_names op_c_names)
    if(NOT ARGN OR name IN_LIST ARGN)
      list(APPEND built ${name})
      target_sources(${target} PRIVATE "${folder}/ops/${c_name}.c")
      if(name IN_LIST op_computing_names AND NOT CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
        set(libm m)
      endif()
      if(CMAKE_SYSTEM_NAME STREQUAL "Generic") # Bare metal has little stack.
        set_property(SOURCE "${folder}/ops/${c_name}.c"
                     PROPERTY COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fconserve-stack;-fno-ivopts>")
      endif()
    else()
      string(TOUPPER "OW_WITHOUT_${c_name}" definition)
      list(APPEND left_out ${definition})
    endif()
  endforeach()
  foreach(name pattern IN ZIP_LISTS op_sharing_names op_patterns)
    if(name IN_LIST built)
      target_sources(${target} PRIVATE "${folder}/patterns/${pattern}.c")
    endif()
  endforeach()
  target_sources(${target} PRIVATE "${folder}/registry.c")
  if(EXISTS "${folder}/kernels/map/maps.c")
    set(maps maps.c simd.c avx512.c)
    list(TRANSFORM maps PREPEND "${folder}/kernels/map/")
    target_sources(${target} PRIVATE ${maps})
    if(OPWEAVE_SANITIZE) # Instrumenting each inlined copy of the maths would take minutes.
      set_property(SOURCE ${maps} APPEND PROPERTY COMPILE_OPTIONS -fno-inline-functions)
    endif()
    # On x86-64, vectors of one float are passed on the stack, and GCC 12 can forget to pop them.
    set_property(SOURCE "${folder}/kernels/map/maps.c" APPEND
                 PROPERTY COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fno-defer-pop>")
  endif()
  target_compile_definitions(${target} PRIVATE ${left_out})
  target_link_libraries(${target} PRIVATE ${libm})

  # For the tests and bindings, which compile more of the folder.
  set_target_properties(${target} PROPERTIES
    OPWEAVE_GENERATED_DIR "${folder}" OPWEAVE_OPS "${built}" OPWEAVE_DEFINITIONS "${left_out}")
endfunction()

# opweave_add_ops(<name> SCHEMA <file> [STATIC | SHARED] [TESTS])
#
# Makes a library <name>, with the header <name>.h, of the ops in <file>.
function(opweave_add_ops name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED;TESTS" "SCHEMA" "")
  if(NOT DEFINED arg_SCHEMA OR DEFINED arg_UNPARSED_ARGUMENTS OR (arg_STATIC AND arg_SHARED))
    message(FATAL_ERROR "Usage: opweave_add_ops(<name> SCHEMA <file> [STATIC | SHARED] [TESTS])")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "opweave_add_ops generates C: add C to the LANGUAGES of your project().")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SCHEMA NORMALIZE OUTPUT_VARIABLE schema)

  # The schema decides which sources exist, so it is read while configuring, and again on a change.
  _opweave_root(root)
  _opweave_glob(generator codegen/*.py templates/* ops/*.yaml)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}_generated")
  _opweave_generate("${schema}" --out "${folder}" --name "${name}")
  include("${folder}/ops.cmake")
  cmake_path(GET schema PARENT_PATH schema_folder)
  list(TRANSFORM included_schemas PREPEND "${schema_folder}/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               "${schema}" ${included_schemas} "${root}/ops.yaml" ${generator})

  if(arg_STATIC)
    add_library(${name} STATIC)
  elseif(arg_SHARED)
    add_library(${name} SHARED)
  else()
    add_library(${name})
  endif()
  _opweave_set_build_flags(${name})
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}/include>")
  target_link_libraries(${name} PRIVATE opweave::runtime PUBLIC opweave::opweave)
  _opweave_add_generated_sources(${name} "${folder}")

  # These ops may draw more from the runtime than opweave's own do, and libm must be linked after it.
  get_target_property(libraries ${name} LINK_LIBRARIES)
  if("m" IN_LIST libraries)
    get_target_property(runtime opweave::opweave ALIASED_TARGET)
    if(NOT runtime)
      set(runtime opweave::opweave)
    endif()
    set_property(TARGET ${runtime} APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)
  endif()

  if(arg_TESTS)
    _opweave_add_op_tests(${name})
  endif()
endfunction()
