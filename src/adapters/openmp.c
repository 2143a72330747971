#include <opweave/openmp.h>

#include <omp.h>

// The engine never makes more parts than the context has threads.
static void openmp_parallel_for(void *pool, ow_task *task, void *job, size_t parts) {
  (void)pool;
#pragma omp parallel for schedule(static) num_threads((int)parts)
  for (size_t part = 0; part < parts; part++) {
    task(job, part);
  }
}

void ow_use_openmp(ow_context *context, size_t threads) {
  context->parallel_for = openmp_parallel_for;
  context->pool = NULL;
  context->threads = threads != 0 ? threads : (size_t)omp_get_max_threads();
}
