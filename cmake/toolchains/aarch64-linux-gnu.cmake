# 64-bit Arm Linux. Tests run under qemu-user.
set(triple aarch64-linux-gnu)
set(qemu qemu-aarch64)
include("${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake")
