// Which instruction set this CPU offers.
#include <opweave/context.h>

#if OW_SIMD && defined(__x86_64__)
#include <cpuid.h>

// AVX2 needs both the instructions and an operating system that saves their registers.
static ow_isa best_isa(void) {
  const unsigned basics = bit_OSXSAVE | bit_AVX | bit_F16C;
  const unsigned sse_and_avx_state = 0x6;
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (ecx & basics) != basics) {
    return OW_ISA_PORTABLE;
  }
  __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  if ((eax & sse_and_avx_state) != sse_and_avx_state ||
      !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx)) {
    return OW_ISA_PORTABLE;
  }
  return (ebx & bit_AVX2) != 0 ? OW_ISA_AVX2 : OW_ISA_PORTABLE;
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
  case OW_ISA_NEON: return "neon";
  default: return "portable";
  }
}
