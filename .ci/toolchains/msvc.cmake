# Clang for the MSVC target. Wine's headers and import libraries stand in for the Windows SDK's.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_RC_COMPILER llvm-rc)
set(headers /usr/include/wine/wine)
set(CMAKE_C_FLAGS_INIT "-D_UCRT -idirafter ${headers}/msvcrt -idirafter ${headers}/windows")
# Wine's math.h lacks a function that its library has.
string(APPEND CMAKE_C_FLAGS_INIT " -Dfma=__builtin_fma")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Xlinker /noentry -Xlinker /nodefaultlib -Xlinker /alternatename:_fltused=__ImageBase")
set(libraries /usr/lib/x86_64-linux-gnu/wine/x86_64-windows)
set(CMAKE_C_STANDARD_LIBRARIES "${libraries}/libucrtbase.a ${libraries}/libntdll.a" CACHE STRING "")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
