// A launch that is tried in parallel must give just what it gives in order.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "sim/memory/storage.hpp"
#include "sim/trial.hpp"

namespace warpschool::sim {
namespace {

constexpr std::uint32_t blocks = 96, threads = blocks * 64, words = 4 * threads;

/// A few lines of PTX on the array's four quarters, of which only the first is never written.
std::string random_statement(std::mt19937& random) {
    const auto one_of = [&](std::initializer_list<int> choices) {
        return choices.begin()[random() % choices.size()];
    };
    // Most often the thread's own word; otherwise one in its block, or in another.
    const int other = one_of({0, 0, 0, 0, 0, 0, 0, 1, 32, 64, 4096});
    const std::string place =
        fmt::format("xor.b32 %b, %i, {}; mad.wide.u32 %own, %b, 4, %base;", other);
    const int quarter = 4 * threads * one_of({1, 2});
    // A mistake may be made by every thread, or by one block alone.
    const std::string guard = fmt::format("shr.u32 %b, %i, 6; setp.{}.u32 %p, %b, {};",
                                          random() % 3 == 0 ? "eq" : "ne", random() % blocks);
    const std::string tile = fmt::format(
        "xor.b32 %b, %i, {}; and.b32 %b, %b, 63; mov.u32 %c, tile; mad.lo.u32 %b, %b, 4, %c;",
        other);
    const std::vector<std::string> accesses{
        place + "@%p ld.global.u32 %a, [%own];",
        place + fmt::format("@%p ld.global.u32 %a, [%own+{}];", quarter),
        place + fmt::format("@%p st.global.u32 [%own+{}], %a;", quarter),
        place + fmt::format("@%p st.global.u8 [%own+{}], %a;", quarter + 1),
        fmt::format("@%p red.global.add.{} [%base+{}], %a;", random() % 2 == 0 ? "u32" : "f32",
                    12 * threads),
        fmt::format("@%p atom.global.add.u32 %a, [%base+{}], 1;", 12 * threads + 4),
        tile + "@%p st.shared.u32 [%b], %a;",
        tile + "@%p ld.shared.u32 %a, [%b];",
        tile + "@%p red.shared.add.u32 [%b], %a;",
        "bar.sync 0;",
        "bar.sync 0;",
        "bar.sync 0;",
        random() % 8 == 0
            ? place + fmt::format("@%p st.global.u32 [%own+{}], %a;", 12 * threads + 8)
            : ""};
    return guard + accesses[random() % accesses.size()] + "mad.lo.u32 %a, %a, 3, %i;\n";
}

struct Outcome {
    std::vector<std::uint32_t> words;
    std::vector<Finding> findings;
    Counters counters;
    std::vector<std::pair<Use, std::vector<Stripe>>> footprint;

    bool operator==(const Outcome&) const = default;
};

/// Also gives whether it ran in parallel.
std::pair<Outcome, bool> outcome_on(std::uint32_t cores, const std::string& body) {
    Trial trial(body, blocks, words);
    trial.setup.cores = cores;
    trial.setup.instruction_limit = 10'000'000;
    while (trial.launch->advance_in_parallel(5000)) continue;
    const bool stood = trial.launch->work() != 0;
    Outcome outcome{.findings = trial.finish()};
    outcome.words = trial.words();
    outcome.counters = trial.launch->counters();
    for (const Touch& touch : trial.launch->footprint())
        outcome.footprint.emplace_back(touch.use, touch.stripes);
    return {outcome, stood};
}

/// It is long enough to be cut into several batches.
std::string kernel_with(const std::string& statements) {
    return R"(.shared .align 4 .b8 tile[256];
        mov.u32 %a, 0;
    busy: add.u32 %a, %a, 1; setp.lt.u32 %p, %a, 600; @%p bra busy;
        and.b32 %b, %i, 63; mov.u32 %c, tile; mad.lo.u32 %b, %b, 4, %c; st.shared.u32 [%b], %i; bar.sync 0;
        )" +
           statements;
}

}  // namespace

TEST_CASE("random kernels give the same values, findings and counters on any number of cores") {
    std::mt19937 random(20);
    int in_parallel = 0, with_findings = 0;
    for (int kernel = 0; kernel < 120; ++kernel) {
        std::string statements;
        for (int count = 0; count < 6; ++count) statements += random_statement(random);
        CAPTURE(statements);
        const Outcome in_order = outcome_on(0, kernel_with(statements)).first;
        const auto [outcome, stood] = outcome_on(kernel % 2 == 0 ? 1 : 3, kernel_with(statements));
        CHECK(outcome == in_order);
        in_parallel += stood ? 1 : 0;
        with_findings += in_order.findings.empty() ? 0 : 1;
    }
    CHECK(in_parallel > 20);
    CHECK(with_findings > 20);
}

TEST_CASE("blocks that wait for each other, or read the clock, are run in order") {
    for (const char* body :
         {R"(setp.eq.u32 %p, %i, 6000; @%p st.volatile.global.u32 [%base], 1;
                                setp.ne.u32 %p, %i, 100; @%p ret;
                                wait: ld.volatile.global.u32 %a, [%base]; setp.eq.u32 %p, %a, 0; @%p bra wait;)",
          "setp.eq.u32 %p, %i, 3000; @%p mov.u32 %a, %clock; st.global.u32 [%own], %a;"}) {
        const auto [outcome, stood] = outcome_on(3, body);
        CHECK(!stood);
        CHECK(outcome == outcome_on(0, body).first);
    }
}

TEST_CASE("memory that a failed attempt wrote counts as unwritten again") {
    Trial trial("ld.global.u32 %a, [%base]; st.global.u32 [%own+4], %a;", blocks, threads);
    trial.setup.cores = 2;
    Storage& storage = *trial.array.storage;
    storage.mark_unwritten(400, 4 * threads - 400);
    while (trial.launch->advance_in_parallel(5000)) continue;
    CHECK(storage.count_written(0, 4 * threads) == 400);
}

TEST_CASE("an atomic that meets unwritten memory half way is not applied twice") {
    Trial trial(
        "and.b32 %a, %i, 1; mad.wide.u32 %own, %a, 64, %base; red.global.add.u32 [%own], 1;",
        blocks, threads);
    trial.setup.cores = 2;
    trial.array.storage->mark_unwritten(64, 4);
    while (trial.launch->advance_in_parallel(5000)) continue;
    CHECK(trial.finish().size() == 1);
    CHECK(trial.words()[0] == threads / 2);
}

TEST_CASE("blocks that take work from a counter share it as they do in order") {
    const std::string body = R"(mov.u32 %c, %ctaid.x;
        next: atom.global.add.u32 %a, [%base], 1; setp.ge.u32 %p, %a, 900000; @%p ret;
        red.global.max.u32 [%base+4], %c; bra next;)";
    CHECK(outcome_on(2, body).first == outcome_on(0, body).first);
}

}  // namespace warpschool::sim
