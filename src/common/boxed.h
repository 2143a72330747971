// What registration stubs need to unbox their arguments.
#ifndef OPWEAVE_COMMON_BOXED_H
#define OPWEAVE_COMMON_BOXED_H

#include <opweave/registry.h>

// A pointer to an optional argument's value, or NULL for None.
#define OWI_UNBOX_OPTIONAL(value, member) ((value).kind == OW_KIND_NONE ? NULL : &(value).as.member)

// Whether `args` are of the kinds that `op` takes. If not, the context has a message.
bool owi_check_boxed(ow_context *context, const ow_op *op, const ow_value *args, size_t count,
                     bool with_output);

#endif
