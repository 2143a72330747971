#include "common/promotion.h"

ow_tensor ow_number_tensor(const ow_scalar *number) {
  ow_tensor tensor = {.sizes = {OWI_NUMBER_MARK}};
  if (number != NULL) {
    const bool is_float = number->dtype == OW_FLOAT64 || number->dtype == OW_COMPLEX128;
    tensor.data = is_float ? (void *)&number->real : (void *)&number->integer;
    tensor.dtype = number->dtype;
  }
  return tensor;
}
