// Usage: graph_random [FIRST_SEED COUNT]
#include "common/fixture.h"
#include "trial.h"

#include <opweave/graph.h>
#include <stdlib.h>

static unsigned long first_seed = 0;
static unsigned long count = 1500;

TEST(random_graphs_give_the_results_of_their_calls) {
  tally total = {0};
  for (unsigned long seed = first_seed; seed < first_seed + count; seed++) {
    if (!try_random_graph(&(owt_random){.state = seed}, &total)) {
      fail_msg("with seed %lu", seed);
    }
  }
  for (int fate = 0; fate <= OW_FATE_SHARED; fate++) {
    assert_true(total.fates[fate] >= count / 200);
  }
  assert_true(total.fates[OW_FATE_FUSED] >= count);
  assert_true(total.refusals >= count / 50);
}

int main(int argc, char **argv) {
  if (argc == 3) {
    first_seed = strtoul(argv[1], NULL, 10);
    count = strtoul(argv[2], NULL, 10);
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_graphs_give_the_results_of_their_calls),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
