# Cortex-M with no operating system. Choose the core with -DCORTEX_M_CPU=cortex-m0, for example.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)

set(CORTEX_M_CPU cortex-m4 CACHE STRING "The core, as -mcpu names it")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CORTEX_M_CPU)
set(CMAKE_C_FLAGS_INIT "-mcpu=${CORTEX_M_CPU} -mthumb")

# A program links only with its board's start-up code, which CMake's probes do not have.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
