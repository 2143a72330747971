// Moves split between real threads give the naive loop's bits. ThreadSanitizer runs this too.
#include "engine/scene.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MAX_THREADS 7

typedef struct share {
  ow_task *task;
  void *job;
  size_t part;
} share;

static void *run_share(void *argument) {
  const share *own = argument;
  own->task(own->job, own->part);
  return NULL;
}

// `pool` counts the calls.
static void spawn_threads(void *pool, ow_task *task, void *job, size_t parts) {
  pthread_t threads[MAX_THREADS];
  share shares[MAX_THREADS];
  assert_in_range(parts, 2, MAX_THREADS);
  for (size_t part = 0; part < parts; part++) {
    shares[part] = (share){task, job, part};
    assert_int_equal(pthread_create(&threads[part], NULL, run_share, &shares[part]), 0);
  }
  for (size_t part = 0; part < parts; part++) {
    assert_int_equal(pthread_join(threads[part], NULL), 0);
  }
  ++*(size_t *)pool;
}

static void count_split_steps(void *listener, const ow_step *step) {
  *(size_t *)listener += step->parts > 1;
}

// Returns how many jobs were split.
static size_t check_scenes(void (*draw_scene)(scene *, ptrdiff_t), ptrdiff_t elements) {
  size_t jobs = 0;
  size_t steps = 0;
  ow_context context = ow_default_context();
  context.parallel_for = spawn_threads;
  context.pool = &jobs;
  context.trace = count_split_steps;
  context.listener = &steps;
  for (uint64_t seed = 0; seed < 60; seed++) {
    scene s = {.random = seed << 32};
    context.threads = 2 + seed % (MAX_THREADS - 1);
    draw_scene(&s, elements);
    if (!run_and_compare(&s, &context)) {
      fail_msg("seed %llu differs on %zu threads", (unsigned long long)seed, context.threads);
    }
  }
  assert_true(steps >= jobs && (jobs > 0 || steps == 0));
  return jobs;
}

static void large_moves_are_split(void **state) {
  (void)state;
  assert_true(check_scenes(draw_single_move, 300000) >= 10);
}

static void large_batches_are_split(void **state) {
  (void)state;
  assert_true(check_scenes(draw_pieces, 400000) + check_scenes(draw_borders, 400000) >= 10);
}

static void small_pieces_of_a_large_whole_are_shared(void **state) {
  (void)state;
  assert_true(check_scenes(draw_runs, 300000) >= 10);
}

static void small_moves_stay_on_the_calling_thread(void **state) {
  (void)state;
  assert_int_equal(check_scenes(draw_single_move, 4000), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(large_moves_are_split),
      cmocka_unit_test(large_batches_are_split),
      cmocka_unit_test(small_pieces_of_a_large_whole_are_shared),
      cmocka_unit_test(small_moves_stay_on_the_calling_thread),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
