# Big-endian Linux. Tests run under qemu-user.
set(triple s390x-linux-gnu)
set(qemu qemu-s390x)
include("${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake")
