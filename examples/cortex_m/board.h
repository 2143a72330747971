// What the firmware needs of its board: a console, and gauges for flash and stack.
#ifndef FIRMWARE_BOARD_H
#define FIRMWARE_BOARD_H

#include <stddef.h>

void print(const char *text);
void report(const char *before, size_t number, const char *after);

// The bytes of code and constants that come from libraries.
size_t library_flash(void);

// Marks the stack below the caller's frame.
void paint_stack(void);

// How far below that frame anything has been written since.
size_t stack_used(void);

#endif
