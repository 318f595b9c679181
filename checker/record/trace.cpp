#include "record/trace.hpp"

#include <fmt/core.h>

namespace warpschool {

std::string coordinates_text(Dim3 place, Dim3 shape) {
    if (shape.z > 1) return fmt::format("({}, {}, {})", place.x, place.y, place.z);
    return shape.y > 1 ? fmt::format("({}, {})", place.x, place.y) : std::to_string(place.x);
}

}  // namespace warpschool
