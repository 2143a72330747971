#include <opweave/opweave.h>

int main(void) {
  float from[3] = {1, 2, 3};
  float to[3] = {0};
  const ow_tensor in = ow_dense_tensor(from, OW_FLOAT32, OW_INTS(3));
  ow_tensor out = ow_resizable_tensor(to, OW_FLOAT32, sizeof to);
  ow_context context = ow_default_context();
  const ow_status status = ow_flip(&context, &in, OW_INTS(0), &out);
  return status == OW_OK && to[0] == 3 && to[1] == 2 && to[2] == 1 ? 0 : 1;
}
