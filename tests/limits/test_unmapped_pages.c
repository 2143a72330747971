// Every op on tensors that begin or end at a page that may not be touched. Unlike guard bytes,
// this shows stray reads too, and needs no sanitizer.
#include "harness/src/search.h"
#include "limits_test.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void) {
  return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t size) {
  return (size + page_size() - 1) / page_size() * page_size();
}

static void *after_fence(size_t size) {
  const size_t fenced = whole_pages(size) + 2 * page_size();
  char *pages = mmap(NULL, fenced, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(pages, MAP_FAILED);
  if (size > 0) {
    assert_int_equal(mprotect(pages + page_size(), whole_pages(size), PROT_READ | PROT_WRITE), 0);
  }
  return pages + page_size();
}

static void *before_fence(size_t size) {
  return (char *)after_fence(size) + whole_pages(size) - size;
}

static void release(void *bytes, size_t size) {
  char *pages = (char *)bytes - (uintptr_t)bytes % page_size() - page_size();
  assert_int_equal(munmap(pages, whole_pages(size) + 2 * page_size()), 0);
}

// The kernel reports a bad address where a read would end the process.
static bool is_readable(const char *byte) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  const bool readable = write(ends[1], byte, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

TEST(the_fences_stand_next_to_the_memory) {
  char *first = after_fence(100);
  char *last = before_fence(100);
  assert_true(is_readable(first) && is_readable(last + 99));
  assert_false(is_readable(first - 1) || is_readable(last + 100));
  release(first, 100);
  release(last, 100);
}

static void test_every_op(uint64_t seed, const owt_memory *memory) {
  owt_bench *bench = owt_new_bench(seed, memory);
  FOR_EACH_SUBJECT(each) {
    owt_tally tally;
    if (!owt_test_randomly(bench, *each, ow_find_op((*each)->name), 40, &tally)) {
      fail_msg("%s", bench->report.text);
    }
  }
  free(bench);
}

TEST(nothing_before_a_tensor_is_touched) {
  test_every_op(2, &(owt_memory){after_fence, release, 0});
}

TEST(nothing_after_a_tensor_is_touched) {
  test_every_op(3, &(owt_memory){before_fence, release, 0});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_fences_stand_next_to_the_memory),
      cmocka_unit_test(nothing_before_a_tensor_is_touched),
      cmocka_unit_test(nothing_after_a_tensor_is_touched),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
