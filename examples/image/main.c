// Mirrors an image, splits its channels and cuts it into tiles, and times each op against memcpy.
// Then it makes a model's input of the image, op by op and fused.
#include "model_input.h"
#include "ppm.h"
#include "scene.h"
#include "speed.h"

#include <errno.h>
#include <inttypes.h>
#include <opweave/opweave.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TILE = 128, GAP = 4 };

// Each op reads the result of the one before it.
typedef struct pipeline {
  ow_context context;
  int64_t tile, rows, columns;
  ow_tensor original; // [height, width, 3]
  ow_tensor mirrored; // [height, width, 3]
  ow_tensor planes;   // [3, height, width]
  ow_tensor padded;   // [3, rows * tile, columns * tile]
  ow_tensor tiles;    // [rows * columns, 3, tile, tile]
  ow_tensor sheet;    // The tiles as one picture, with gaps between them.
} pipeline;

static _Noreturn void fail(const char *subject, const char *problem) {
  fprintf(stderr, "error: %s: %s\n", subject, problem);
  exit(EXIT_FAILURE);
}

static void check(const pipeline *p, ow_status status) {
  if (status != OW_OK) {
    fail("opweave", p->context.message);
  }
}

static ow_tensor allocate(ow_dtype dtype, ow_ints sizes) {
  ow_tensor tensor = ow_dense_tensor(NULL, dtype, sizes);
  tensor.data = calloc(bytes_of(&tensor), 1);
  if (!tensor.data) {
    fail("image", "it is too large for this machine's memory");
  }
  return tensor;
}

// One of the planes, as an image with one channel.
static ow_tensor plane(const pipeline *p, size_t channel) {
  char *data = (char *)p->planes.data + channel * (bytes_of(&p->planes) / 3);
  return ow_dense_tensor(data, p->planes.dtype, OW_INTS(p->planes.sizes[1], p->planes.sizes[2], 1));
}

static void mirror(void *argument) {
  pipeline *p = argument;
  check(p, ow_flip(&p->context, &p->original, OW_INTS(1), &p->mirrored));
}

static void split_channels(void *argument) {
  pipeline *p = argument;
  ow_tensor red = plane(p, 0);
  ow_tensor green = plane(p, 1);
  ow_tensor blue = plane(p, 2);
  const ow_outputs planes = {(ow_tensor *[]){&red, &green, &blue}, 3};
  check(p, ow_split_with_sizes_copy(&p->context, &p->mirrored, OW_INTS(1, 1, 1), 2, planes));
}

static void pad_to_whole_tiles(void *argument) {
  pipeline *p = argument;
  const int64_t right = p->padded.sizes[2] - p->planes.sizes[2];
  const int64_t bottom = p->padded.sizes[1] - p->planes.sizes[1];
  check(p, ow_constant_pad_nd(&p->context, &p->planes, OW_INTS(0, right, 0, bottom),
                              ow_int_scalar(0), &p->padded));
}

static void cut_tiles(void *argument) {
  pipeline *p = argument;
  check(p, ow_tile_crop(&p->context, &p->padded, p->tile, &p->tiles));
}

// The output is a strided view of the sheet, so the gaps are never written.
static void lay_out_tiles(void *argument) {
  pipeline *p = argument;
  const int64_t pitch = p->tile + GAP;
  const ow_tensor grid = ow_dense_tensor(p->tiles.data, p->tiles.dtype,
                                         OW_INTS(p->rows, p->columns, 3, p->tile, p->tile));
  ow_tensor cells = ow_dense_tensor(p->sheet.data, p->sheet.dtype,
                                    OW_INTS(p->rows, p->tile, p->columns, p->tile, 3));
  cells.strides[0] = pitch * p->sheet.strides[0];
  cells.strides[1] = p->sheet.strides[0];
  cells.strides[2] = pitch * p->sheet.strides[1];
  check(p, ow_permute_copy(&p->context, &grid, OW_INTS(0, 3, 1, 4, 2), &cells));
}

static pipeline make_pipeline(ow_tensor original) {
  const ow_dtype dtype = original.dtype;
  const int64_t height = original.sizes[0];
  const int64_t width = original.sizes[1];
  int64_t tile = MAX_TILE;
  while (tile > 1 && (2 * tile > height || 2 * tile > width)) {
    tile /= 2;
  }
  const int64_t rows = (height + tile - 1) / tile;
  const int64_t columns = (width + tile - 1) / tile;
  const int64_t pitch = tile + GAP;
  return (pipeline){
      .context = ow_default_context(),
      .tile = tile,
      .rows = rows,
      .columns = columns,
      .original = original,
      .mirrored = allocate(dtype, OW_INTS(height, width, 3)),
      .planes = allocate(dtype, OW_INTS(3, height, width)),
      .padded = allocate(dtype, OW_INTS(3, rows * tile, columns * tile)),
      .tiles = allocate(dtype, OW_INTS(rows * columns, 3, tile, tile)),
      .sheet = allocate(dtype, OW_INTS(rows * pitch - GAP, columns * pitch - GAP, 3)),
  };
}

static void free_pipeline(const pipeline *p) {
  free(p->original.data);
  free(p->mirrored.data);
  free(p->planes.data);
  free(p->padded.data);
  free(p->tiles.data);
  free(p->sheet.data);
}

static void run_and_time(pipeline *p) {
  const struct {
    const char *purpose;
    const char *op;
    void (*run)(void *);
    const ow_tensor *written;
  } steps[] = {
      {"mirror", "flip", mirror, &p->mirrored},
      {"split channels", "split_with_sizes_copy", split_channels, &p->planes},
      {"pad to whole tiles", "constant_pad_nd", pad_to_whole_tiles, &p->padded},
      {"cut into tiles", "tile_crop", cut_tiles, &p->tiles},
      {"lay the tiles out", "permute_copy", lay_out_tiles, &p->tiles},
  };
  printf("%-19s %-22s %8s %12s %10s\n", "step", "op", "GB/s", "memcpy GB/s", "of memcpy");
  for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++) {
    const size_t bytes = bytes_of(steps[i].written);
    timing best;
    if (!race_memcpy(steps[i].run, p, bytes, &best)) {
      fail("image", "it is too large for this machine's memory");
    }
    printf("%-19s %-22s %8.1f %12.1f %10.2f\n", steps[i].purpose, steps[i].op,
           (double)bytes / best.work / 1e9, (double)bytes / best.copy / 1e9, best.copy / best.work);
  }
}

// memcpy is given as much traffic as the fused pass has: the crop is read, and the floats written.
static void time_model_input(model_input *input, const image *picture, bool fused) {
  const char *problem = prepare_model_input(input, picture, fused);
  if (problem) {
    fail("image", problem);
  }
  const size_t read = (size_t)ow_numel(&input->result) * ow_dtype_size(picture->pixels.dtype);
  timing best;
  if (!race_memcpy(make_model_input, input, (read + bytes_of(&input->result)) / 2, &best)) {
    fail("image", "it is too large for this machine's memory");
  }
  printf("%-19s %4zu %7zu %14zu %9.1f %10.1f %10.2f\n", fused ? "fused" : "op by op",
         input->op_count, input->pass_count, input->size.scratch_bytes, best.work * 1e6,
         best.copy * 1e6, best.copy / best.work);
}

static void find_path(char *path, const char *folder, const char *name) {
  if (snprintf(path, FILENAME_MAX, "%s/%s", folder, name) >= FILENAME_MAX) {
    fail(folder, "the name is too long");
  }
}

static void show_fusion(const image *picture, const char *folder) {
  printf("Crop, mirror, split into planes and normalise, as a graph:\n\n");
  printf("%-19s %4s %7s %14s %9s %10s %10s\n", "", "ops", "passes", "scratch bytes", "us",
         "memcpy us", "of memcpy");
  model_input apart;
  model_input fused;
  time_model_input(&apart, picture, false);
  time_model_input(&fused, picture, true);
  const size_t bytes = bytes_of(&fused.result);
  if (memcmp(apart.result.data, fused.result.data, bytes) != 0) {
    fail("opweave", "the fused result differs");
  }
  printf("\nBoth give the same bits.\n\n");

  char path[FILENAME_MAX];
  find_path(path, folder, "model_input.f32");
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(fused.result.data, 1, bytes, file) != bytes || fclose(file) != 0) {
    fail(path, strerror(errno));
  }
  printf("Wrote %s\n", path);
  free_model_input(&apart);
  free_model_input(&fused);
}

static void write_pictures(const pipeline *p, int white, const char *folder) {
  const struct {
    const char *name;
    ow_tensor pixels;
  } pictures[] = {
      {"original.ppm", p->original}, {"mirrored.ppm", p->mirrored}, {"red.pgm", plane(p, 0)},
      {"green.pgm", plane(p, 1)},    {"blue.pgm", plane(p, 2)},     {"tiles.ppm", p->sheet},
  };
  for (size_t i = 0; i < sizeof pictures / sizeof pictures[0]; i++) {
    char path[FILENAME_MAX];
    find_path(path, folder, pictures[i].name);
    const char *problem = write_pnm(path, &(image){pictures[i].pixels, white});
    if (problem) {
      fail(path, problem);
    }
    printf("Wrote %s\n", path);
  }
}

static image load_image(const char *path) {
  image picture = {.white = UINT8_MAX};
  if (!path) {
    picture.pixels = allocate(OW_UINT8, OW_INTS(SCENE_HEIGHT, SCENE_WIDTH, 3));
    draw_scene(picture.pixels.data);
    return picture;
  }
  const char *problem = read_ppm(path, &picture);
  if (problem) {
    fail(path, problem);
  }
  return picture;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) {
    fprintf(stderr, "Usage: %s OUTPUT_FOLDER [IMAGE.ppm]\n", argv[0]);
    return EXIT_FAILURE;
  }
  const image picture = load_image(argv[2]);
  pipeline p = make_pipeline(picture.pixels);
  printf("%" PRId64 " x %" PRId64 " pixels of %s, tiles of %" PRId64 ", %s kernels, one thread\n\n",
         p.original.sizes[1], p.original.sizes[0], ow_dtype_name(p.original.dtype), p.tile,
         ow_isa_name(p.context.isa));
  run_and_time(&p);
  printf("\n");
  show_fusion(&picture, argv[1]);
  write_pictures(&p, picture.white, argv[1]);
  free_pipeline(&p);
  return EXIT_SUCCESS;
}
