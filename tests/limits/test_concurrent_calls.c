// Many threads call at once, each with a context of its own.
#include "harness/src/search.h"
#include "limits_test.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 16
#define SIDE 96

typedef struct worker {
  pthread_t thread;
  size_t number;
  bool passed;
  owt_bench *bench;
} worker;

// Held for writing until every thread has started.
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

static void wait_for_the_others(void) {
  pthread_rwlock_rdlock(&gate);
  pthread_rwlock_unlock(&gate);
}

static void run_workers(void *(*work)(void *)) {
  worker workers[THREADS];
  pthread_rwlock_wrlock(&gate);
  for (size_t k = 0; k < THREADS; k++) {
    workers[k] = (worker){.number = k, .bench = owt_new_bench(k, &owt_guarded_memory)};
    assert_int_equal(pthread_create(&workers[k].thread, NULL, work, &workers[k]), 0);
  }
  pthread_rwlock_unlock(&gate);
  for (size_t k = 0; k < THREADS; k++) {
    assert_int_equal(pthread_join(workers[k].thread, NULL), 0);
  }
  for (size_t k = 0; k < THREADS; k++) {
    if (!workers[k].passed) {
      fail_msg("thread %zu: %s", k, workers[k].bench->report.text);
    }
    free(workers[k].bench);
  }
}

static void *test_every_op(void *argument) {
  worker *self = argument;
  self->passed = true;
  wait_for_the_others();
  FOR_EACH_SUBJECT(each) {
    owt_search search;
    owt_open_search(&search, *each, ow_find_op((*each)->name));
    self->passed =
        self->passed && owt_explore(self->bench, &search, 8, false) && search.tally.solid == 8;
    owt_close_search(&search);
  }
  return NULL;
}

TEST(threads_run_every_op_at_once) {
  run_workers(test_every_op);
}

static int32_t image[SIDE][SIDE];
static ow_tensor shared_input;

// Each thread rolls by its own amount, and is refused with its own message.
static void *roll_shared_input(void *argument) {
  worker *self = argument;
  ow_context *context = &self->bench->context;
  const int64_t shift = (int64_t)self->number;
  int32_t rolled[SIDE][SIDE];
  ow_tensor out = ow_resizable_tensor(rolled, OW_INT32, sizeof rolled);
  ow_context alone = *context;
  self->passed = ow_roll(&alone, &shared_input, OW_INTS(1), OW_INTS(shift + 2), &out) != OW_OK;
  wait_for_the_others();
  for (int round = 0; round < 200 && self->passed; round++) {
    self->passed = ow_roll(context, &shared_input, OW_INTS(1), OW_INTS(shift + 2), &out) != OW_OK &&
                   strcmp(context->message, alone.message) == 0 &&
                   ow_roll(context, &shared_input, OW_INTS(shift), OW_INTS(1), &out) == OW_OK;
    for (int x = 0; x < SIDE; x++) {
      self->passed &= rolled[round % SIDE][(x + shift) % SIDE] == image[round % SIDE][x];
    }
  }
  return NULL;
}

TEST(threads_share_an_input) {
  for (int k = 0; k < SIDE * SIDE; k++) {
    image[k / SIDE][k % SIDE] = k;
  }
  shared_input = ow_dense_tensor(image, OW_INT32, OW_INTS(SIDE, SIDE));
  run_workers(roll_shared_input);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_run_every_op_at_once),
      cmocka_unit_test(threads_share_an_input),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
