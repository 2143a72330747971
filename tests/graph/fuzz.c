// The libFuzzer target for graphs. Its input steers the choices of the random ones.
#include "trial.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tally total = {0};
  if (!try_random_graph(&(owt_random){size, data, size}, &total)) {
    abort();
  }
  return 0;
}
