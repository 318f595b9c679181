#include "in_stream.hpp"

namespace {

/// What `main` fills `c` with. The elements between its rows must keep it.
constexpr float unwritten = -999.5;

/// With `spare`, each matrix's rows have a different number of elements after them. Sums are exact.
Trial multiplying(int m, int k, int n, bool transposes, int spare = 0) {
    const int a_stride = k + spare, b_stride = (transposes ? k : n) + 2 * spare,
              c_stride = n + 3 * spare;
    const auto a = random_multiples(static_cast<std::size_t>(m) * a_stride, -4000, 4000);
    const auto b = random_multiples(static_cast<std::size_t>(transposes ? n : k) * b_stride, -9, 9);
    std::vector<float> c(static_cast<std::size_t>(m) * c_stride, unwritten);
    for (int cell = 0; cell < m * n; ++cell) {
        const int row = cell / n, col = cell % n;
        float sum = 0;
        for (int i = 0; i < k; ++i)
            sum += a[row * a_stride + i] * b[transposes ? col * b_stride + i : i * b_stride + col];
        c[row * c_stride + col] = sum;
    }
    const std::string function = transposes ? "multiply_by_transpose" : "multiply";
    const auto judge = [=](const Run& ran) {
        REQUIRE_AT(!ran.operations(OperationKind::library).empty(), definition_of(function),
                   "No routine of cuBLAS ran.");
        check_values("c", ran.values<float>("c"), c,
                     {.columns = static_cast<std::size_t>(c_stride),
                      .unwritten = spare == 0 ? std::optional<double>(unwritten) : std::nullopt});
        check_inputs_are_kept(ran);
    };
    return {Scenario()
                .input("m", m)
                .input("k", k)
                .input("n", n)
                .input("transposes", transposes)
                .input("a", a)
                .input("b", b)
                .input("c_stride", c_stride)
                .input("late", false)
                .described(message_of(function, ", a of ", m, " x ", k, " and c of ", m, " x ", n,
                                      spare == 0 ? "" : ", all parts of wider matrices")),
            judge};
}

/// The second call finds the handle moved again.
void check_one_product_a_call(Trial trial) {
    constexpr int calls = 2;
    trial.scenario.input("calls", calls);
    const Run ran = check_in_stream(trial);
    for (const Call& call : ran.calls()) {
        const bool is_extra = call.kind == CallKind::allocate || call.kind == CallKind::copy ||
                              call.kind == CallKind::set || call.kind == CallKind::launch;
        CHECK_AT(!is_extra, call, call.name,
                 " is not needed. cuBLAS can read and write these matrices where they lie.");
    }
    const std::vector<Operation> routines = ran.operations(OperationKind::library);
    CHECK_AT(routines.size() == calls, queued_at(ran, routines.back()), "A call takes ",
             routines.size() / calls, " routines of cuBLAS, and one product is enough.");
}

}  // namespace

TEST_CASE("a times b comes out the right way round" * points(2) * see("Rows and columns")) {
    multiplying(4, 4, 4, false).check();
    check_alone_and_together({multiplying(5, 9, 7, false), multiplying(300, 1, 2, false),
                              multiplying(1, 300, 30, false)});
}

TEST_CASE("so does a times the transpose of b" * points(2) * see("Rows and columns")) {
    multiplying(4, 4, 4, true).check();
    check_alone_and_together({multiplying(5, 9, 7, true), multiplying(2, 1, 300, true)});
}

TEST_CASE("a matrix may be part of a wider one" * points(2) * once_it_works() *
          see("Leading dimensions")) {
    for (const bool transposes : {false, true}) multiplying(6, 5, 9, transposes, 2).check();
}

TEST_CASE("it is one routine, in the stream, and the host never waits" * points(2) *
          once_it_works() * see("Libraries and streams")) {
    for (const bool transposes : {false, true})
        check_one_product_a_call(multiplying(20, 30, 10, transposes));
}
