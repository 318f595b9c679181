#pragma once

#include <string_view>

namespace warpschool {

/// What cudaGetErrorName and cudaGetErrorString give for a cudaError_t.
const char* error_name(int error);
const char* error_string(int error);

/// The cudaError_t of that name, or cudaErrorUnknown.
int error_named(std::string_view name);

/// Whether the error is a kernel's fault, which ends the context: every later call returns it too.
bool is_fault(int error);

}  // namespace warpschool
