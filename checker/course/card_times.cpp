#include "course/card_times.hpp"

#include <fmt/core.h>

#include "course/toml.hpp"

namespace warpschool::course {

CardTimes load_card_times(const Exercise& exercise) {
    if (!fs::exists(exercise.card_times())) return {};
    const Table file = Table::load(exercise.card_times());
    file.allow_only({"format", "card", "microseconds"});
    CardTimes times{.card = file.text("card")};
    const Table by_name = file.table("microseconds");
    for (const std::string& name : by_name.keys())
        times.microseconds[name] = by_name.number(name, 0, 1e9);
    return times;
}

void save_card_times(const Exercise& exercise, const CardTimes& times) {
    std::string text = fmt::format(
        "# Written by `warpschool verify --measure`.\nformat = 1\ncard = {}\n\n[microseconds]\n",
        toml_string(times.card));
    for (const auto& [name, microseconds] : times.microseconds)
        text += fmt::format("{} = {:.1f}\n", toml_string(name), microseconds);
    write_file(exercise.card_times(), text);
}

}  // namespace warpschool::course
