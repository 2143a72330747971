#include <opweave/openmp.h>

int main(void) {
  ow_context context = ow_default_context();
  ow_use_openmp(&context, 2);
  return context.parallel_for != NULL && context.threads == 2 ? 0 : 1;
}
