// Calls one of this project's ops, and then one of opweave's.
#include <my_ops.h>
#include <opweave/opweave.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  uint8_t channels[4][1][2] = {{{1, 5}}, {{2, 6}}, {{3, 7}}, {{4, 8}}};
  uint8_t picture[2][4];
  uint8_t mirror[2][4];
  const ow_tensor in = ow_dense_tensor(channels, OW_UINT8, OW_INTS(4, 1, 2));
  ow_tensor upscaled = ow_resizable_tensor(picture, OW_UINT8, sizeof picture);
  ow_tensor mirrored = ow_resizable_tensor(mirror, OW_UINT8, sizeof mirror);

  ow_context context = ow_default_context();
  if (my_ops_depth_to_space(&context, &in, 2, &upscaled) != OW_OK ||
      ow_flip(&context, &upscaled, OW_INTS(-1), &mirrored) != OW_OK) {
    fprintf(stderr, "%s\n", context.message);
    return 1;
  }
  for (int y = 0; y < 2; y++) {
    printf("%d %d %d %d\n", mirror[y][0], mirror[y][1], mirror[y][2], mirror[y][3]);
  }

  const ow_op *op = ow_find_op_in(my_ops_op_registry(), "my::depth_to_space.out");
  puts(op->schema);

  const uint8_t expected[2][4] = {{6, 5, 2, 1}, {8, 7, 4, 3}};
  return memcmp(mirror, expected, sizeof mirror) != 0;
}
