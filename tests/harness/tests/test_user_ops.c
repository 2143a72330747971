// The verdicts of the random test on the ops of user_ops.yaml.
#include "harness/src/search.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct verdict {
  const char *op;
  const char *report; // Empty if the op is sound.
} verdict;

static void has_verdict(void **state) {
  const verdict *expected = *state;
  const owt_subject *const *subject = owt_generated_suite.subjects;
  while (strcmp((*subject)->name, expected->op) != 0) {
    subject++;
  }
  const ow_op *op = ow_find_op_in(owt_generated_suite.registry(), expected->op);
  owt_bench *bench = owt_new_bench(1, &owt_guarded_memory);
  owt_tally tally;
  const bool sound = owt_test_randomly(bench, *subject, op, 100, &tally);
  if (sound != (*expected->report == '\0') || !strstr(bench->report.text, expected->report)) {
    fail_msg("the report is '%s'", bench->report.text);
  }
  free(bench);
}

#define VERDICT(op, report)                   \
  {                                           \
    op, has_verdict, NULL, NULL, &(verdict) { \
      op, report                              \
    }                                         \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      VERDICT("sound::interleave_rows.out", ""),
      VERDICT("sound::crop_rgb.out", ""),
      VERDICT("sound::pick_pairs.out", ""),
      VERDICT("faulty::skips_odd_places.out", "out[1] is left unwritten by the formula"),
      VERDICT("faulty::scatters_into_nothing.out", "is left unwritten by the formula"),
      VERDICT("faulty::refuses_everything.out", "too few valid calls: 0 of the 100"),
      VERDICT("faulty::takes_only_empty.out", "too few valid calls: 0 of the 100"),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
