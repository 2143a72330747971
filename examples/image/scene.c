#include "scene.h"

#include <stdlib.h>

typedef struct colour {
  int red, green, blue;
} colour;

// A boat at sunset: lopsided, so that mirroring shows, and with much of each primary colour.
static colour colour_at(int x, int y) {
  const int horizon = 440;
  if (y >= 490 && y < 530 && abs(x - 700) < 620 - y) {
    return (colour){90, 45, 20}; // The hull.
  }
  if (y < 480 && x >= 660 && 2 * (x - 660) < y - 200) {
    return (colour){235, 30, 40}; // The sail.
  }
  if (y >= 190 && y < 490 && x >= 652 && x < 660) {
    return (colour){250, 250, 250}; // The mast.
  }
  if (y >= horizon) {
    return (colour){10, 70 + (y - horizon) / 4, 220 - (y - horizon) / 3};
  }
  if (y > 300 + (x - 90) * (x - 90) / 500) {
    return (colour){30, 170, 60}; // The island.
  }
  if ((x - 260) * (x - 260) + (y - 170) * (y - 170) < 80 * 80) {
    return (colour){255, 225, 60}; // The sun.
  }
  return (colour){70 + y * 180 / horizon, 110 + y * 70 / horizon, 230 - y * 100 / horizon};
}

void draw_scene(uint8_t *pixels) {
  for (int y = 0; y < SCENE_HEIGHT; y++) {
    for (int x = 0; x < SCENE_WIDTH; x++) {
      const colour pixel = colour_at(x, y);
      *pixels++ = (uint8_t)pixel.red;
      *pixels++ = (uint8_t)pixel.green;
      *pixels++ = (uint8_t)pixel.blue;
    }
  }
}
