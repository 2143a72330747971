// What the tests of limits share.
#ifndef OPWEAVE_TESTS_LIMITS_H
#define OPWEAVE_TESTS_LIMITS_H

#include <opweave/opweave.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define TWO_TO(power) ((int64_t)1 << (power))

#define FOR_EACH_SUBJECT(each) \
  for (const owt_subject *const *(each) = owt_generated_suite.subjects; *(each) != NULL; (each)++)

#endif
