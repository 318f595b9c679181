#include "grading/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "grading/related_lines.hpp"

namespace warpschool::grading {

using checks::Where;
using inquiry::Clue;
using inquiry::GridChange;

namespace {

bool has(const std::vector<Span>& spans, Id allocation) {
    return std::ranges::count(spans, allocation, &Span::allocation) > 0;
}

}  // namespace

Evidence::Evidence(const checks::Run& run, const Result& result, std::size_t start,
                   const WrongValues& wrong)
    : ran(run),
      values(wrong),
      offset(start),
      questions(run, result, start + wrong.first_wrong * wrong.element_bytes, wrong.element_bytes),
      end_call(result.calls_before),
      tries_left_(questions.is_short() ? 6 : 3) {
    for (const Result* earlier = run.record().results.data(); earlier != &result; ++earlier) {
        if (earlier->name == "end of round") first_call = earlier->calls_before;
    }
}

const Operation& Evidence::operation_of(const Clue& clue) const {
    return ran.trace().operations[clue.operation];
}

bool Evidence::is_own(const Operation& operation) const {
    return !ran.location_of(operation).provided;
}

std::size_t Evidence::elements() const {
    return values.bytes.size() / values.element_bytes;
}

std::vector<const Operation*> Evidence::kernels() const {
    std::vector<const Operation*> found;
    for (const Operation& operation : ran.trace().operations) {
        if (writers.download && operation.id > writers.download->operation) break;
        if (operation.kind == OperationKind::kernel && operation.call >= first_call &&
            operation.call < end_call)
            found.push_back(&operation);
    }
    std::ranges::reverse(found);
    return found;
}

std::string Evidence::who(const Clue& clue) const {
    const Operation& kernel = operation_of(clue);
    return fmt::format("thread {} of block {}", coordinates_text(clue.thread, kernel.block),
                       coordinates_text(clue.block, kernel.grid));
}

std::uint32_t Evidence::launch_number(const Operation& kernel) const {
    const std::span earlier(ran.trace().operations.data(), kernel.id + 1);
    return std::ranges::count(earlier, kernel.kernel, &Operation::kernel);
}

std::string Evidence::launch_of(const Operation& kernel) const {
    const bool only =
        std::ranges::count(ran.trace().operations, kernel.kernel, &Operation::kernel) == 1;
    return fmt::format("{}`{}` ({})",
                       only ? "" : fmt::format("launch {} of ", launch_number(kernel)),
                       kernel.kernel, shape_of(kernel));
}

Origin Evidence::origin_at(const Clue& clue) const {
    const Operation& kernel = operation_of(clue);
    return {.kernel = kernel.kernel,
            .launch = launch_number(kernel),
            .block = clue.block,
            .thread = clue.thread,
            .location = clue.location};
}

Where Evidence::line_of(const Clue& clue, const std::string& deed) const {
    return Where(clue.location).labelled(fmt::format("{} by {}", deed, who(clue)));
}

Where Evidence::launch_line(const Operation& kernel) const {
    return is_own(kernel) ? checks::queued_at(ran, kernel).labelled("launched here") : Where();
}

Where Evidence::download_line() const {
    if (!writers.download || !is_own(operation_of(*writers.download))) return {};
    return checks::queued_at(ran, operation_of(*writers.download)).labelled("downloaded here");
}

std::optional<Explanation> Evidence::in_another_array(Id after) const {
    const Trace& trace = ran.trace();
    for (const Operation* kernel : kernels()) {
        if (kernel->id <= after || has(kernel->writes, writers.last.place.allocation)) break;
        for (const Span& span : kernel->writes) {
            const auto reads = [&](const Operation& later) {
                return has(later.reads, span.allocation);
            };
            if (span.kind != MemoryKind::device || span.allocation == no_id ||
                trace.allocations[span.allocation].made_by == no_id ||
                std::any_of(trace.operations.begin() + kernel->id + 1, trace.operations.end(),
                            reads))
                continue;
            const Where array = trace.calls[trace.allocations[span.allocation].made_by];
            return Explanation{
                fmt::format("What {} wrote is in another array, which nothing reads or "
                            "downloads. Compare the launch's arguments with the download's.",
                            launch_of(*kernel)),
                (download_line() + launch_line(*kernel) +
                 array.labelled("the kernel wrote to this array"))
                    .because(CauseKind::wrong_copy)};
        }
    }
    return std::nullopt;
}

bool Evidence::is_mended_by(const Operation& kernel, GridChange change, bool all) {
    if (tries_left_-- <= 0) return false;
    const std::optional<std::string> bytes = questions.result_with(kernel.kernel, change);
    if (!bytes) return false;
    const auto is_right = [&](std::size_t i) {
        return values.is_right(i, bytes->data() + offset + i * values.element_bytes);
    };
    if (!is_right(values.first_wrong)) return false;
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < elements(); ++i) wrong += is_right(i) ? 0 : 1;
    return wrong < (all ? 1 : values.wrong);
}

std::optional<Explanation> Evidence::with_another_grid(const Operation& kernel, bool may_be_short) {
    if (!is_own(kernel)) return std::nullopt;
    const Where launch = checks::launched_at(ran, kernel);
    const bool flat = kernel.grid.y == 1 && kernel.block.y == 1;
    if (!flat && kernel.grid.x != kernel.grid.y &&
        is_mended_by(kernel, GridChange::swap_sides, true)) {
        return Explanation{
            fmt::format("The grid of {} has its sides swapped: with {} x {} blocks every value "
                        "is right. A dim3 takes x, along a row, first.",
                        launch_of(kernel), kernel.grid.y, kernel.grid.x),
            launch.because(CauseKind::swapped_grid)};
    }
    const char* side = nullptr;
    if (!flat && is_mended_by(kernel, GridChange::one_more_row, false)) {
        side = " in y";
    } else if ((!flat || may_be_short) &&
               is_mended_by(kernel, GridChange::one_more_column, false)) {
        side = flat ? "" : " in x";
    }
    if (side == nullptr) return std::nullopt;
    return Explanation{
        fmt::format("There are too few blocks{} in {}: with one more, this value is right. "
                    "Launch enough for all the data, and round the number up.",
                    side, launch_of(kernel)),
        launch.because(CauseKind::too_few_blocks)};
}

Where own_line_of(const checks::Run& ran, const Clue& clue) {
    const Where where = clue.kind == Clue::Kind::filled
                            ? checks::queued_at(ran, ran.trace().operations[clue.operation])
                            : Where(clue.location);
    return where.lines.empty() || where.lines.front().provided ? Where() : where;
}

}  // namespace warpschool::grading
