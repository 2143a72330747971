// Registers the backend as a program starts. It is compiled into whatever links
// opweave::executorch_backend, with that target's own ExecuTorch.
#include <opweave/executorch_backend.hpp>

namespace opweave::detail {

// Inline, so that a program which has this file twice registers once.
inline Backend backend(ExecuTorchBackendOps::find);
inline const Error backend_registration = backend.enrol();

} // namespace opweave::detail
