# The LIBRARY has no variable that can be written, and takes nothing from the C library but a
# few functions on memory, strings and numbers. Names that start with _ are the compiler's.
execute_process(COMMAND "${NM}" --format=sysv "${LIBRARY}"
                OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCHALL "\n[^\n|]+\\|[^\n]*\\|(\\.t?(data|bss)|\\*COM\\*)[^\n]*" variables "${table}")
list(FILTER variables EXCLUDE REGEX "\\|\\.data\\.rel\\.ro|^\n[$_]|^\n\\.(data|bss)")
if(variables)
  message(FATAL_ERROR "These can be written:${variables}")
endif()

string(REGEX MATCHALL "\n[^\n|]+\\|[^\n]*\\*UND\\*" needed "${table}")
if(NOT needed MATCHES "\nmemcpy")
  message(FATAL_ERROR "The output of ${NM} was not understood.")
endif()
set(maths "a?(sin|cos|tan)h?|atan2|exp|expm1|log(1p|2|10)?|erf|pow|sqrt|fma|fmod|rint|floor|ceil|trunc")
list(FILTER needed EXCLUDE REGEX
     "^\n(owi?_|_|(memcpy|memmove|memset|memcmp|bcmp|strcmp|strlen|(${maths})f?) )")
if(needed)
  message(FATAL_ERROR "These come from outside the library:${needed}")
endif()
