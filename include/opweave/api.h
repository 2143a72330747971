// Marks what belongs to the public API.
#ifndef OPWEAVE_API_H
#define OPWEAVE_API_H

#include <opweave/config.h>

// A library that links the runtime privately defines OW_API as empty.
#ifndef OW_API
#if defined(__GNUC__)
#define OW_API __attribute__((visibility("default")))
#else
#define OW_API
#endif
#endif

#ifdef __cplusplus
#define OW_BEGIN_DECLS extern "C" {
#define OW_END_DECLS }
#else
#define OW_BEGIN_DECLS
#define OW_END_DECLS
#endif

#endif
