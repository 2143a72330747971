#include <array>
#include <opweave/opweave.h>

int main() {
  std::array<float, 3> from{1, 2, 3};
  std::array<float, 3> to{};
  const int64_t size = 3;
  const int64_t dim = 0;
  const ow_tensor in = ow_dense_tensor(from.data(), OW_FLOAT32, {&size, 1});
  ow_tensor out = ow_resizable_tensor(to.data(), OW_FLOAT32, sizeof to);
  ow_context context = ow_default_context();
  const bool flipped =
      ow_flip(&context, &in, {&dim, 1}, &out) == OW_OK && to == std::array<float, 3>{3, 2, 1};
  return flipped && ow_find_op("aten::flip.out") != nullptr ? 0 : 1;
}
