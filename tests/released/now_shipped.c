// A user's op and the shipped one of the same name, in one program.
#include <mine.h>
#include <opweave/opweave.h>

int main(void) {
  ow_context context = ow_default_context();
  int64_t given = 5;
  int64_t results[2] = {0, 0};
  const ow_tensor self = ow_dense_tensor(&given, OW_INT64, OW_INTS(1));
  ow_tensor own = ow_dense_tensor(&results[0], OW_INT64, OW_INTS(1));
  ow_tensor shipped = ow_dense_tensor(&results[1], OW_INT64, OW_INTS(1));
  const bool ran =
      mine_neg(&context, &self, &own) == OW_OK && ow_neg(&context, &self, &shipped) == OW_OK;
  const ow_op *listed = ow_find_op_in(mine_op_registry(), "aten::neg.out");
  return !(ran && results[0] == -6 && results[1] == -5 && listed != NULL &&
           listed != ow_find_op("aten::neg.out"));
}
