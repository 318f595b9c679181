#pragma once

#include "../../product_checks.hpp"

/// The inputs are exact in half precision, and most of the sums are not.
inline Product of_halves(int m, int k, int n) {
    return {.m = m, .k = k, .n = n, .most_in_a = 64, .most_in_b = 64, .b_by_rows = true};
}
