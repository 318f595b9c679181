#pragma once

#include "classroom/term/lab.hpp"

namespace warpschool::classroom {

/// The commonest causes across the labs, each with one example. It names nobody and shows nothing
/// of a hidden check, so that a lecture can show it.
std::string mistakes_page(const std::vector<Lab>& labs);

}  // namespace warpschool::classroom
