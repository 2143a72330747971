#include "speed.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MIN_ROUNDS = 3, RUNS_IN_A_TURN = 3 };
static const double MIN_SECONDS = 0.1;

typedef struct copy {
  char *to;
  const char *from;
  size_t bytes;
} copy;

static void run_copy(void *argument) {
  // Through a pointer, so that the compiler cannot drop a copy that nobody reads.
  void *(*volatile opaque_memcpy)(void *, const void *, size_t) = memcpy;
  const copy *job = argument;
  opaque_memcpy(job->to, job->from, job->bytes);
}

static struct timespec now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time;
}

static double seconds_since(struct timespec start) {
  const struct timespec end = now();
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9;
}

// The first run of a turn warms the cache for the others.
static void take_turn(void (*work)(void *), void *argument, double *best) {
  for (int run = 0; run < RUNS_IN_A_TURN; run++) {
    const struct timespec start = now();
    work(argument);
    const double seconds = seconds_since(start);
    if (seconds > 0 && seconds < *best) {
      *best = seconds;
    }
  }
}

bool race_memcpy(void (*work)(void *), void *argument, size_t bytes, timing *best) {
  char *memory = malloc(2 * bytes);
  if (!memory) {
    return false;
  }
  memset(memory, 1, 2 * bytes);
  copy job = {memory, memory + bytes, bytes};

  *best = (timing){DBL_MAX, DBL_MAX};
  const struct timespec start = now();
  for (int round = 0; round < MIN_ROUNDS || seconds_since(start) < MIN_SECONDS; round++) {
    take_turn(work, argument, &best->work);
    take_turn(run_copy, &job, &best->copy);
  }
  free(memory);
  return true;
}
