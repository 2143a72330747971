// A picture to work on when the user gives none.
#ifndef IMAGE_SCENE_H
#define IMAGE_SCENE_H

#include <stdint.h>

enum { SCENE_WIDTH = 1024, SCENE_HEIGHT = 640 };

// Fills SCENE_HEIGHT rows of SCENE_WIDTH RGB pixels.
void draw_scene(uint8_t *pixels);

#endif
