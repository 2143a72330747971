#include <opweave/openmp.h>

#include <omp.h>
#include <pthread.h>

// GCC's runtime keeps a pool of threads, which any user of OpenMP in the process may have filled.
// A forked child has the pool but not its threads, and would wait for them for ever.
static bool forked;

static void note_fork(void) {
  forked = true;
}

__attribute__((constructor)) static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, note_fork);
}

// The engine never makes more parts than the context has threads.
static void run_team(ow_task *task, void *job, size_t parts) {
#pragma omp parallel for schedule(static) num_threads((int)parts)
  for (size_t part = 0; part < parts; part++) {
    task(job, part);
  }
}

static void openmp_parallel_for(void *pool, ow_task *task, void *job, size_t parts) {
  (void)pool;
  if (forked) { // A nested team does without the pool.
#pragma omp parallel num_threads(1)
    run_team(task, job, parts);
  } else {
    run_team(task, job, parts);
  }
}

void ow_use_openmp(ow_context *context, size_t threads) {
  context->parallel_for = openmp_parallel_for;
  context->pool = NULL;
  context->threads = threads != 0 ? threads : (size_t)omp_get_max_threads();
}
