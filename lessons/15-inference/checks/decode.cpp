#include "../../host_checks.hpp"
#include "../../speed_checks.hpp"
#include "reference.hpp"

namespace {

struct Sequence {
    int given = 0, positions = 0;
};

/// Two logits may be all but equal. So the answer's own logits decide which token is right, and the
/// reference goes on from that token.
void judge_sequence(const std::vector<int>& weights, std::vector<int> tokens, Sequence sequence,
                    const Result& got_tokens, const Result& got_logits) {
    const std::vector<int> chosen = values_of<int>(got_tokens);
    std::vector<float> logits = values_of<float>(got_logits), right;
    Reference reference(weights);
    for (int position = 0; position < sequence.positions; ++position) {
        const std::ptrdiff_t first = std::ptrdiff_t{position} * vocabulary;
        std::ranges::copy(reference.logits_after(tokens[position]), std::back_inserter(right));
        const int next = position + 1;
        if (next >= sequence.given) {
            const auto row = logits.begin() + first,
                       largest = std::max_element(row, row + vocabulary);
            const bool ties =
                chosen[next] >= 0 && chosen[next] < vocabulary && row[chosen[next]] == *largest;
            tokens[next] = ties ? chosen[next] : static_cast<int>(largest - row);
        }
        if (chosen[next] != tokens[next]) break;
    }
    logits.resize(right.size());  // Only the rows up to the first wrong token can be judged.
    if (!check_values("logits", logits, right,
                      {.tolerance = 0.01, .columns = vocabulary, .unwritten = -999}))
        return;
    std::vector<int> so_far = values_of<int>(got_tokens);
    so_far.resize(sequence.positions + 1);
    tokens.resize(so_far.size());
    check_values("tokens", so_far, tokens, {.unwritten = -1});
}

/// One Decoder takes the sequences in turn.
Trial decoding(const std::vector<Sequence>& sequences) {
    static const std::vector<int> weights = random_weights();
    std::vector<int> prompts, lengths;
    std::string description;
    for (const auto [given, positions] : sequences) {
        for (int i = 0; i < context; ++i)
            prompts.push_back(i < given ? static_cast<int>(random_int(0, vocabulary - 1)) : -1);
        lengths.push_back(positions);
        description += message_of(description.empty() ? "" : ", and then ", "generate(", given,
                                  ", ", positions, ")");
    }
    return {Scenario()
                .input("weights", weights)
                .input("prompts", prompts)
                .input("lengths", lengths)
                .described(description),
            [=](const Run& ran) {
                check_done_on_device(ran, "generate");
                for (std::size_t nth = 0; nth < sequences.size(); ++nth) {
                    const auto prompt =
                        prompts.begin() + static_cast<std::ptrdiff_t>(nth * context);
                    judge_sequence(weights, {prompt, prompt + context}, sequences[nth],
                                   ran.results("tokens").at(nth), ran.results("logits").at(nth));
                }
                check_inputs_are_kept(ran);
            }};
}

/// Those that `generate` made, but for asking after an error.
std::vector<Call> calls_to_generate(const Run& ran) {
    std::vector<Call> calls = ran.calls();
    std::erase_if(calls, [&](const Call& call) {
        return call.kind == CallKind::last_error || call.id < ran.result("given").calls_before ||
               call.id >= ran.result("positions").calls_before;
    });
    return calls;
}

const Trial& graded() {
    static const Trial trial = decoding({{3, 8}});
    return trial;
}

void check_speed_is(double target) {
    Trial whole = graded();
    whole.scenario.profiled_whole();
    check_speed(whole, target);
}

}  // namespace

TEST_CASE("the logits and the tokens are right" * points(4) * see("The model")) {
    decoding({{1, 1}}).check();
    advised(decoding({{2, 4}}),
            "One position alone came out right. The others also need each layer's own earlier keys "
            "and values, and the prompt's tokens left as they are.",
            {})
        .check_large();
}

TEST_CASE("each call starts a new sequence" * points(1) * once_it_works() *
          see("One graph for every position")) {
    decoding({{1, 3}, {2, 2}}).check_large();
}

TEST_CASE("a position's work is done once, up to the longest sequence" * points(2) *
          once_it_works() * simulator_only() * see("The cache of keys and values")) {
    const Run shorter = decoding({{1, 2}}).check_large(), longer = decoding({{1, 4}}).check_large();
    const double growth = static_cast<double>(longer.counters().warp_instructions) /
                          static_cast<double>(shorter.counters().warp_instructions);
    const Where launch = commonest(calls_to_generate(longer));
    REQUIRE_AT(growth < 2.6, launch + loop_around(launch), "Twice the positions took ",
               std::round(10 * growth) / 10,
               " times the instructions. Keep each position's keys and values, and work only on "
               "the newest token.");
    decoding({{30, context - 1}}).check_large();
}

TEST_CASE("it fits in 64 KB" * points(1) * once_it_works() * see("The cache of keys and values")) {
    check_memory_is_within(decoding({{1, 1}}).check_large(), 64 << 10,
                           "Keep the keys and values in half precision.");
}

TEST_CASE("the host makes few calls, and never waits" * points(2) * once_it_works() *
          see("One graph for every position")) {
    constexpr int positions = 4;
    const std::vector<Call> calls = calls_to_generate(decoding({{2, positions}}).check_large());
    check_none_waits(calls);
    CHECK_AT(calls.size() <= 2 * positions + 8, commonest(calls), "`generate` made ", calls.size(),
             " calls for ", positions, " positions, and may make ", 2 * positions + 8,
             ". Capture one position's work as a graph, and launch that.");
}

TEST_CASE("it takes at most 700 us" * points(2) * on_speed() * see("Where the time goes")) {
    check_speed_is(700);
}

TEST_CASE("it takes at most 380 us" * points(2) * on_speed() * see("Fewer launches")) {
    check_speed_is(380);
}
