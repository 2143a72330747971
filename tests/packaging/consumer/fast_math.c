// NaN is true, whichever kernel casts it and however this project is compiled.
#include <opweave/opweave.h>
#include <string.h>

enum { COUNT = 67 };

int main(void) {
  uint32_t nans[COUNT];
  memset(nans, 0xFF, sizeof nans);
  ow_context context = ow_default_context();
  const ow_isa isas[] = {OW_ISA_PORTABLE, context.isa};
  for (int k = 0; k < 2; k++) {
    uint8_t truths[COUNT] = {0};
    const ow_tensor in = ow_dense_tensor(nans, OW_FLOAT32, OW_INTS(COUNT));
    ow_tensor out = ow_dense_tensor(truths, OW_BOOL, OW_INTS(COUNT));
    context.isa = isas[k];
    if (ow_copy_inplace(&context, &out, &in, false) != OW_OK || memchr(truths, 0, COUNT) != NULL) {
      return 1;
    }
  }
  return 0;
}
