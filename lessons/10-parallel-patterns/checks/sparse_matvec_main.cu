#include "../../device_array.h"
#include "../../harness.h"
#include "../../measured.h"

#ifndef ANSWER
#define ANSWER "../sparse_matvec.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const DeviceArray<int> row_start(harness::inputs<int>("row_start", {0, 2, 2, 3}));
        const DeviceArray<int> columns(harness::inputs<int>("columns", {0, 2, 1}));
        const DeviceArray<float> values(harness::inputs<float>("values", {1, 2, 3}),
                                        columns.size());
        const DeviceArray<float> x(harness::inputs<float>("x", {1, 10, 100}));
        // What an element holds until it is written.
        const DeviceArray<float> y(x.size(), -999);
        const SparseMatrix matrix{x.size(), row_start.data(), columns.data(), values.data()};
        measured([&] { multiply(matrix, x.data(), y.data()); });
        harness::result("y", y.download());
    }
    return harness::finish();
}
