#pragma once

#include "classroom/settings.hpp"
#include "classroom/zip.hpp"

namespace warpschool::classroom {

/// Throws Error, naming the file, if one of them holds a solution, a hidden check or the seed.
void refuse_leaks(const Files& files, const course::Course& course, const Settings& settings);

}  // namespace warpschool::classroom
