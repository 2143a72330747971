// Start-up code, and a console over semihosting, which QEMU and debug probes provide.
#include "board.h"

#include <stdint.h>

// From firmware.ld.
extern const char libraries_start[], libraries_end[];
extern uint32_t bss_start[], bss_end[], stack_top[];

int main(void);
void reset(void);

enum { SYS_WRITE0 = 0x04, SYS_EXIT = 0x18, EXIT_PASSED = 0x20026, EXIT_FAILED = 0x20023 };
static const uint32_t PAINT = 0xC5A3E1D7;

static void semihost(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) {
  semihost(SYS_WRITE0, (uintptr_t)text);
}

void report(const char *before, size_t number, const char *after) {
  char digits[11];
  char *first = &digits[sizeof digits - 1];
  *first = '\0';
  do {
    *--first = (char)('0' + number % 10);
    number /= 10;
  } while (number > 0);
  print(before);
  print(first);
  print(after);
}

size_t library_flash(void) {
  return (uintptr_t)libraries_end - (uintptr_t)libraries_start;
}

static uintptr_t painted_from;

void paint_stack(void) {
  uintptr_t stack_pointer;
  __asm__ volatile("mov %0, sp" : "=r"(stack_pointer));
  for (volatile uint32_t *word = bss_end; (uintptr_t)word < stack_pointer; word++) {
    *word = PAINT;
  }
  painted_from = (uintptr_t)__builtin_dwarf_cfa(); // The stack pointer of the caller.
}

size_t stack_used(void) {
  const volatile uint32_t *word = bss_end;
  while (*word == PAINT) {
    word++;
  }
  return painted_from - (uintptr_t)word;
}

void reset(void) {
  for (volatile uint32_t *word = bss_start; word != bss_end; word++) {
    *word = 0;
  }
  semihost(SYS_EXIT, main() == 0 ? EXIT_PASSED : EXIT_FAILED);
}

// A Cortex-M0 comes here on any unaligned access.
static void fault(void) {
  print("hard fault\n");
  semihost(SYS_EXIT, EXIT_FAILED);
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*handlers[3])(void); // Reset, NMI and hard fault.
} vectors = {stack_top, {reset, fault, fault}};
