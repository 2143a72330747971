// Which instruction set this CPU offers.
#include <opweave/context.h>

#if OW_SIMD && defined(__x86_64__)
#include <cpuid.h>
#include <stdbool.h>

static bool has_all(unsigned flags, unsigned wanted) {
  return (flags & wanted) == wanted;
}

// A set needs both the instructions and an operating system that saves their registers.
static ow_isa best_isa(void) {
  const unsigned avx_state = 0x06;
  const unsigned avx512_state = 0xE0;
  const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL | bit_BMI2;
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  unsigned saved = 0;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
      !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_F16C | bit_FMA)) {
    return OW_ISA_PORTABLE;
  }
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
  if (!has_all(saved, avx_state) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) ||
      !has_all(ebx, bit_AVX2)) {
    return OW_ISA_PORTABLE;
  }
  return has_all(saved, avx512_state) && has_all(ebx, avx512) ? OW_ISA_AVX512 : OW_ISA_AVX2;
}
#elif OW_SIMD && defined(__aarch64__)
static ow_isa best_isa(void) {
  return OW_ISA_NEON;
}
#else
static ow_isa best_isa(void) {
  return OW_ISA_PORTABLE;
}
#endif

ow_context ow_default_context(void) {
  return (ow_context){.isa = best_isa(), .threads = 1};
}

const char *ow_isa_name(ow_isa isa) {
  switch (isa) {
  case OW_ISA_AVX2: return "avx2";
  case OW_ISA_AVX512: return "avx512";
  case OW_ISA_NEON: return "neon";
  default: return "portable";
  }
}
