// Two libraries with the same op, one static and one shared, beside opweave's own ops.
#include <array>
#include <left.h>
#include <opweave/opweave.h>
#include <right.h>

int main() {
  using Row = std::array<float, 3>;
  Row from{1, 2, 3};
  Row to{};
  const int64_t size = 3;
  const ow_tensor in = ow_dense_tensor(from.data(), OW_FLOAT32, {&size, 1});
  ow_tensor out = ow_resizable_tensor(to.data(), OW_FLOAT32, sizeof to);
  ow_context context = ow_default_context();

  const bool left = left_rotate(&context, &in, 1, &out) == OW_OK && to == Row{2, 3, 1};
  const bool right = right_rotate(&context, &in, -1, &out) == OW_OK && to == Row{3, 1, 2};

  const char *name = "mine::rotate.out";
  const ow_op *left_op = ow_find_op_in(left_op_registry(), name);
  const ow_op *right_op = ow_find_op_in(right_op_registry(), name);
  const bool apart = left_op != nullptr && right_op != nullptr && left_op != right_op &&
                     ow_find_op(name) == nullptr && ow_find_op("aten::flip.out") != nullptr;
  return left && right && apart ? 0 : 1;
}
