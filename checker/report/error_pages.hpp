#pragma once

#include <span>
#include <string_view>

namespace warpschool::report {

struct ErrorPage {
    std::string_view name, meaning, fix;
    /// Whether it comes from a kernel's fault.
    bool ends_context = false;
};

/// For the CUDA errors that a learner is likely to meet.
std::span<const ErrorPage> error_pages();

}  // namespace warpschool::report
