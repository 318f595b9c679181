#include "../../device_array.h"
#include "../../harness.h"
#include "../cublas_check.h"
#include "side_stream.h"

#ifndef ANSWER
#define ANSWER "../row_major_gemm.cu"
#endif
#include ANSWER

int main() {
    while (harness::next_round()) {
        const SideStream stream, other;
        const int m = harness::input("m", 2), k = harness::input("k", 3),
                  n = harness::input("n", 2);
        const bool transposes = harness::input("transposes", false);
        const LateArray<float> a(harness::inputs<float>("a", {1, 2, 3, 4, 5, 6}));
        const LateArray<float> b(harness::inputs<float>("b", {1, 0, 0, 1, 10, 0}));
        const int b_rows = transposes ? n : k, c_stride = harness::input("c_stride", n);
        // What an element holds until it is written.
        const DeviceArray<float> c(m * c_stride, -999.5);
        cublasHandle_t handle = nullptr;
        CUBLAS_CHECK(cublasCreate(&handle));
        for (int call = 0; call < harness::input("calls", 1); ++call) {
            CUBLAS_CHECK(cublasSetStream(handle, other.handle));
            a.send(stream);
            b.send(stream);
            stream.wait_unless_late();
            (transposes ? multiply_by_transpose : multiply)(
                handle, {a.data(), m, k, a.size() / m},
                {b.data(), b_rows, transposes ? k : n, b.size() / b_rows},
                {c.data(), m, n, c_stride}, stream.handle);
            stream.wait();
        }
        harness::result("c", c.download());
        CUBLAS_CHECK(cublasDestroy(handle));
    }
    return harness::finish();
}
