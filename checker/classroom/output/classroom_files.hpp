#pragma once

#include "report/page/page_template.hpp"

namespace warpschool::classroom {

/// The templates and styles of the classroom's pages.
extern const report::PageFiles classroom_files;

}  // namespace warpschool::classroom
