#pragma once

#include <string>
#include <string_view>

namespace warpschool::report {

/// The cause and the cure of the first error in nvcc's output, for errors that come from older
/// material or from the toolchain. Not wrapped; empty if it is none of those.
std::string explain_compile_error(std::string_view compiler_output, std::string_view source);

}  // namespace warpschool::report
