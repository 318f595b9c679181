#pragma once

#include <optional>
#include <vector>

#include "grading/run.hpp"

namespace warpschool::grading {

/// What wrote an element, sorted out of the answer to inquiry::Asks::writers.
struct Writers {
    /// The last that was no copy.
    inquiry::Clue last;
    /// The copy that brought it from the device; the store that `last` overwrote; and the nearest
    /// write that missed it.
    std::optional<inquiry::Clue> download, overwritten, nearest;
};

/// Asks about one element of one result, each time by running the program again. An answer is
/// empty on a GPU, and if the run comes out otherwise, as one with host threads may.
class ValueInquiry {
public:
    ValueInquiry(const checks::Run& ran, const Result& result, std::size_t offset,
                 std::size_t bytes);

    [[nodiscard]] std::optional<Writers> writers() const;
    /// Whether, on the device, nothing has written it since the provided `main` filled it.
    [[nodiscard]] bool was_left_as_provided() const;
    /// For each launch, a thread that would have stored to the place but for a branch.
    [[nodiscard]] std::vector<inquiry::Clue> guards(const Span& place) const;
    [[nodiscard]] std::vector<inquiry::Clue> origin(const inquiry::Clue& store,
                                                    bool non_finite) const;
    /// The result's bytes, if each launch of the kernel had this other grid.
    [[nodiscard]] std::optional<std::string> result_with(const std::string& kernel,
                                                         inquiry::GridChange change) const;
    /// Whether the run takes so little time that it can be repeated often, or watched closely.
    [[nodiscard]] bool is_short() const;

private:
    [[nodiscard]] std::optional<Record> ask(inquiry::Question question) const;
    [[nodiscard]] const Result* result_in(const Record& record) const;
    [[nodiscard]] std::vector<inquiry::Clue> clues(const inquiry::Question& question) const;

    const checks::Run& ran_;
    const Result& result_;
    std::uint64_t nth_ = 0, offset_, bytes_;
};

}  // namespace warpschool::grading
