#include "grading/value_inquiry.hpp"

#include "grading/session.hpp"

namespace warpschool::grading {

using inquiry::Asks;
using inquiry::Clue;

ValueInquiry::ValueInquiry(const checks::Run& ran, const Result& result, std::size_t offset,
                           std::size_t bytes)
    : ran_(ran), result_(result), offset_(offset), bytes_(bytes) {
    for (const Result* earlier = ran.record().results.data(); earlier != &result; ++earlier)
        nth_ += earlier->name == result.name ? 1 : 0;
}

std::optional<Record> ValueInquiry::ask(inquiry::Question question) const {
    question.result = result_.name;
    question.nth = nth_;
    question.result_bytes = result_.bytes.size();
    question.offset = offset_;
    question.bytes = bytes_;
    return Session::current().ask(ran_.record(), question);
}

const Result* ValueInquiry::result_in(const Record& record) const {
    std::uint64_t nth = 0;
    for (const Result& result : record.results) {
        if (result.name == result_.name && nth++ == nth_)
            return result.bytes.size() == result_.bytes.size() ? &result : nullptr;
    }
    return nullptr;
}

std::vector<Clue> ValueInquiry::clues(const inquiry::Question& question) const {
    const std::optional<Record> again = ask(question);
    const Result* result = again ? result_in(*again) : nullptr;
    if (result == nullptr || result->bytes != result_.bytes) return {};
    // The clues' ids are then read in the first run's trace.
    const Trace &first = ran_.trace(), &second = again->trace;
    const auto alike = [](const Operation& a, const Operation& b) {
        return a.kind == b.kind && a.kernel == b.kernel && a.stream == b.stream;
    };
    if (!std::ranges::equal(first.operations, second.operations, alike) ||
        first.allocations.size() != second.allocations.size())
        return {};
    // A program can write to the channel itself, so a clue may be anything.
    for (const Clue& clue : again->clues) {
        const bool by_host =
            clue.kind == Clue::Kind::copied_by_host || clue.kind == Clue::Kind::written_by_host ||
            clue.kind == Clue::Kind::unwritten || clue.kind == Clue::Kind::began_as;
        if (!by_host && clue.operation == no_id) return {};
    }
    return again->clues;
}

std::optional<Writers> ValueInquiry::writers() const {
    const std::vector<Clue> all = clues({.asks = Asks::writers});
    if (all.empty()) return std::nullopt;
    Writers writers;
    for (const Clue& clue : all) {
        switch (clue.kind) {
            case Clue::Kind::copied:
                if (!writers.download) writers.download = clue;
                break;
            case Clue::Kind::copied_by_host:
                break;
            case Clue::Kind::overwritten:
                writers.overwritten = clue;
                break;
            case Clue::Kind::nearest_store:
            case Clue::Kind::nearest_copy:
                writers.nearest = clue;
                break;
            default:
                writers.last = clue;
        }
    }
    return writers;
}

bool ValueInquiry::was_left_as_provided() const {
    const std::optional<Writers> found = writers();
    if (!found || !found->download) return false;
    const Clue& last = found->last;
    if (last.place.allocation != found->download->place.allocation) return false;
    if (last.kind == Clue::Kind::stored) return last.location.provided;
    return last.kind == Clue::Kind::filled &&
           ran_.location_of(ran_.trace().operations.at(last.operation)).provided;
}

std::vector<Clue> ValueInquiry::guards(const Span& place) const {
    return clues({.asks = Asks::guards, .place = place});
}

std::vector<Clue> ValueInquiry::origin(const Clue& store, bool non_finite) const {
    return clues({.asks = Asks::origin,
                  .place = store.place,
                  .operation = store.operation,
                  .block = store.block,
                  .non_finite = non_finite,
                  .everywhere = non_finite && is_short()});
}

std::optional<std::string> ValueInquiry::result_with(const std::string& kernel,
                                                     inquiry::GridChange change) const {
    const std::optional<Record> again =
        ask({.asks = Asks::other_grid, .kernel = kernel, .change = change});
    const Result* result = again ? result_in(*again) : nullptr;
    return result == nullptr ? std::nullopt : std::optional(result->bytes);
}

bool ValueInquiry::is_short() const {
    constexpr std::uint64_t most_instructions = 3'000'000;
    std::uint64_t instructions = 0;
    for (const Operation& operation : ran_.trace().operations)
        instructions += operation.counters.warp_instructions;
    return instructions <= most_instructions;
}

}  // namespace warpschool::grading
