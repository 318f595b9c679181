#pragma once

#include <string>

namespace warpschool {

/// "scale<float>" for the mangled name of `void scale<float>(float*)`; "tile" for that of a
/// variable `tile` inside a function.
std::string unmangled(const std::string& symbol);

}  // namespace warpschool
