#pragma once

// The JSON that programs read. docs/commands.md lists the fields, which may grow and never change.

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "grading/marks.hpp"
#include "record/record.hpp"

namespace warpschool::report {

std::string run_json(const Record& record);
std::string check_json(Device device, const std::vector<grading::Marks>& exercises);

/// One exercise of `check_json`, for a larger document.
nlohmann::ordered_json exercise_json(const grading::Marks& marks);
/// Indented, and valid even where a string is not UTF-8.
std::string json_text(const nlohmann::ordered_json& document);

}  // namespace warpschool::report
