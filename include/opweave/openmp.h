// Runs opweave's calls on OpenMP's threads. Link opweave::openmp.
#ifndef OPWEAVE_OPENMP_H
#define OPWEAVE_OPENMP_H

#include <opweave/context.h>

OW_BEGIN_DECLS

// Lets calls made with `context` use up to `threads` threads; 0 takes OpenMP's own setting.
OW_API void ow_use_openmp(ow_context *context, size_t threads);

OW_END_DECLS

#endif
