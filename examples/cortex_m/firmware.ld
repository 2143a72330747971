/* For QEMU's boards microbit (Cortex-M0) and mps2-an386 (Cortex-M4). There is no heap. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = ram_bytes
}

ENTRY(reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))

    /* opweave, and all that it takes from the C library and libgcc. */
    libraries_start = .;
    *.a:*(.text* .rodata*)
    libraries_end = .;

    *(.text* .rodata*)
  } > FLASH

  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .data : { *(.data*) } > RAM AT > FLASH
  ASSERT(SIZEOF(.data) == 0, "the start-up code does not copy initialised variables")

  .bss (NOLOAD) : ALIGN(4) {
    bss_start = .;
    *(.bss* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM

  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
