// OpenMP's threads serve a process, and then its forked child.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)

#include <opweave/openmp.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void note_thread(void *threads, size_t part) {
  ((pthread_t *)threads)[part] = pthread_self();
}

static bool runs_on_two_threads(const ow_context *context) {
  pthread_t threads[] = {pthread_self(), pthread_self()};
  context->parallel_for(context->pool, note_thread, threads, 2);
  return context->threads == 2 && !pthread_equal(threads[0], threads[1]);
}

int main(void) {
  ow_context context = ow_default_context();
  ow_use_openmp(&context, 2);
  if (!runs_on_two_threads(&context)) {
    return 1;
  }
  if (fork() == 0) {
    alarm(60); // Ends a child that hangs.
    for (int call = 0; call < 3; call++) {
      if (!runs_on_two_threads(&context)) {
        return 1;
      }
    }
    return 0;
  }
  int status = 1;
  wait(&status);
  return status == 0 && runs_on_two_threads(&context) ? 0 : 1;
}
