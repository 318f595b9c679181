#pragma once

#include <map>
#include <string>

#include "course/course.hpp"

namespace warpschool::course {

/// How long a real card took for an exercise's known answers, on the input that grades their speed.
struct CardTimes {
    std::string card;
    /// By the answer's name.
    std::map<std::string, double> microseconds;
};

/// Empty if the exercise has none stored.
CardTimes load_card_times(const Exercise& exercise);
void save_card_times(const Exercise& exercise, const CardTimes& times);

}  // namespace warpschool::course
