#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/registry.h"

namespace keima {
namespace {

const BackendRegistration kNativeBackend({.name = "native",
                                          .priority = 100,
                                          .cpu_precisions = {Precision::int16, Precision::fp32},
                                          .uses_cpu_kernels = true,
                                          .make_on_cpu = make_cpu_backend});

}  // namespace
}  // namespace keima
