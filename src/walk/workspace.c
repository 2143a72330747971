#include "walk/workspace.h"

#include "walk/batch.h"
#include "walk/lookup.h"
#include "walk/value.h"

// An op with lookups has a small batch of moves, which leaves them its share of the stack.
#define MOVES_BESIDE_LOOKUPS (OW_SMALL_STACK ? 1 : 2)

// Of all the tables of a box.
#define ENTRIES(count) ((OW_SMALL_STACK ? 32 : (count)) + OWI_MAX_KEYS)

// For the usual dataflow, and for the largest.
#define VALUE_BYTES (OW_SMALL_STACK ? 2048 : 6656)
#define MOST_VALUE_BYTES (3 * VALUE_BYTES)

static inline __attribute__((always_inline)) void use(owi_walk *walk, owi_walk_user *user,
                                                      owi_move *moves, size_t move_count,
                                                      owi_word *arena, size_t arena_bytes) {
  owi_builder *given = walk->builder;
  owi_builder one_shot =
      owi_new_builder(walk->call.context, walk->call.context->isa, arena, arena_bytes);
  walk->builder = given != NULL ? given : &one_shot;
  walk->moves = moves;
  walk->moves_end = moves + move_count;
  user(walk);
  walk->builder = given;
  walk->moves = NULL;
}

void owi_with_moves(owi_walk *walk, owi_walk_user *user) {
  owi_move moves[OWI_MAX_MOVES];
  owi_word arena[OW_SMALL_STACK ? 1 : OWI_WORDS(OWI_MOVES_ARENA_BYTES)];
  use(walk, user, moves, OWI_COUNT(moves), OW_SMALL_STACK ? walk->small_arena : arena,
      OWI_MOVES_ARENA_BYTES);
}

static inline __attribute__((always_inline)) void
use_lookups(owi_walk *walk, owi_walk_user *user, int64_t *entries, size_t count, owi_batch *batch) {
  owi_lookups lookups;
  owi_move moves[MOVES_BESIDE_LOOKUPS];
  owi_word arena[OWI_WORDS(OWI_INDEXED_ARENA_BYTES)];
  owi_start_lookups(&lookups, entries, count);
  lookups.batch = batch;
  walk->lookups = &lookups;
  use(walk, user, moves, OWI_COUNT(moves), arena, sizeof arena);
  walk->lookups = NULL;
}

void owi_with_lookups(owi_walk *walk, owi_walk_user *user) {
  int64_t entries[ENTRIES(512)];
  use_lookups(walk, user, entries, OWI_COUNT(entries), NULL);
}

static OWI_NOINLINE void use_long_tables(owi_walk *walk, owi_walk_user *user, owi_batch *batch) {
  _Alignas(OW_SMALL_STACK ? 8 : OWI_LINE)
      int64_t entries[OWI_FEWEST_SLOTS * OWI_MOST_POINTS + OWI_MAX_KEYS];
  use_lookups(walk, user, entries, OWI_COUNT(entries), batch);
}

void owi_with_long_tables(owi_walk *walk, owi_walk_user *user) {
  use_long_tables(walk, user, NULL);
}

static void replace_irregular_boxes(owi_walk *walk, owi_walk_user *user, owi_batch *batch) {
  if (walk->irregular) {
    owi_recover(&walk->call);
    walk->irregular = false;
    batch->replaces_boxes = true;
    use_long_tables(walk, user, batch);
  }
}

void owi_with_batches(owi_walk *walk, owi_walk_user *user) {
  owi_batch batch = {.replaces_boxes = false};
  use_long_tables(walk, user, &batch);
  replace_irregular_boxes(walk, user, &batch);
}

// The nodes, their operands and the arena all share `memory`. False if it was too small.
static bool use_values(owi_walk *walk, owi_walk_user *user, owi_word *memory, size_t bytes) {
  owi_move move;
  owi_values values = {.nodes = (owi_node *)memory,
                       .operands_end = (owi_operand *)((char *)memory + bytes)};
  walk->values = &values;
  use(walk, user, &move, 1, memory, bytes);
  walk->values = NULL;
  return !values.ran_out;
}

static OWI_NOINLINE bool with_usual_values(owi_walk *walk, owi_walk_user *user) {
  owi_word memory[OWI_WORDS(VALUE_BYTES)];
  return use_values(walk, user, memory, sizeof memory);
}

static OWI_NOINLINE void with_most_values(owi_walk *walk, owi_walk_user *user) {
  owi_word memory[OWI_WORDS(MOST_VALUE_BYTES)];
  use_values(walk, user, memory, sizeof memory);
}

void owi_with_values(owi_walk *walk, owi_walk_user *user) {
  if (!with_usual_values(walk, user)) {
    owi_recover(&walk->call);
    walk->irregular = false;
    with_most_values(walk, user);
  }
}

static OWI_NOINLINE void use_values_and_lookups(owi_walk *walk, owi_walk_user *user,
                                                owi_batch *batch) {
  owi_lookups lookups;
  int64_t entries[ENTRIES(1024)];
  owi_start_lookups(&lookups, entries, OWI_COUNT(entries));
  lookups.batch = batch;
  walk->lookups = &lookups;
  owi_with_values(walk, user);
  walk->lookups = NULL;
}

void owi_with_values_and_lookups(owi_walk *walk, owi_walk_user *user) {
  use_values_and_lookups(walk, user, NULL);
}

void owi_with_values_and_batches(owi_walk *walk, owi_walk_user *user) {
  owi_batch batch = {.replaces_boxes = false};
  use_values_and_lookups(walk, user, &batch);
  replace_irregular_boxes(walk, user, &batch);
}
