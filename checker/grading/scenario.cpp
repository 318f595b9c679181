#include "grading/scenario.hpp"

#include "base/text.hpp"

namespace warpschool::checks {

std::string Scenario::summary() const {
    return description.empty() ? joined(numbers, ", ") : description;
}

Scenario& Scenario::bytes(const std::string& name, const void* data, std::size_t size) {
    std::erase_if(setup.inputs, [&](const Input& earlier) { return earlier.name == name; });
    setup.inputs.push_back(
        {name, size == 0 ? "" : std::string(static_cast<const char*>(data), size)});
    return *this;
}

// The names of these inputs are agreed with the harness.
Scenario& Scenario::then(const Scenario& next) {
    for (const Input& given : next.setup.inputs)
        setup.inputs.push_back({std::to_string(sets_of_inputs_) + "/" + given.name, given.bytes});
    ++sets_of_inputs_;
    return bytes("sets of inputs", &sets_of_inputs_, sizeof(int)).rounds(sets_of_inputs_);
}

Scenario& Scenario::rounds(int total) {
    return bytes("rounds", &total, sizeof total);
}

Scenario& Scenario::piped(std::vector<std::string> input_pieces) {
    pieces = std::move(input_pieces);
    return *this;
}

Scenario& Scenario::described(std::string text) {
    description = std::move(text);
    return *this;
}

Scenario& Scenario::failing(CallKind kind, std::uint32_t nth, std::string error) {
    setup.failing_calls.push_back({kind, nth, std::move(error)});
    return *this;
}

Scenario& Scenario::provokes(FindingKind kind) {
    provoked.push_back(kind);
    return *this;
}

Scenario& Scenario::may_exit() {
    exit_allowed = true;
    return *this;
}

Scenario& Scenario::profiled() {
    setup.modelling = Modelling::sampled;
    // The sample is bounded already, but one of its blocks may never end.
    setup.instruction_limit = 100'000'000;
    needs_simulator = true;
    return optimised_only();
}

Scenario& Scenario::device(const DeviceProfile& profile) {
    setup.profile = profile;
    needs_simulator = true;
    return *this;
}

Scenario& Scenario::profiled_whole() {
    setup.runs_every_block = true;
    return profiled();
}

Scenario& Scenario::backwards() {
    setup.backwards = true;
    numbers.emplace_back("blocks, warps and atomics run from last to first");
    return *this;
}

Scenario& Scenario::stream_order(StreamOrder order) {
    setup.order = order;
    needs_simulator = true;
    return *this;
}

Scenario& Scenario::pace(Pace pace) {
    setup.pace = pace;
    return *this;
}

Scenario& Scenario::cost_scale(double scale) {
    setup.cost_scale = scale;
    return *this;
}

Scenario& Scenario::watch_heap(std::string result) {
    setup.heap_watched_at = std::move(result);
    return *this;
}

Scenario& Scenario::instruction_limit(std::uint64_t limit) {
    setup.instruction_limit = limit;
    return *this;
}

Scenario& Scenario::optimised_only() {
    runs_unoptimised = false;
    return *this;
}

}  // namespace warpschool::checks
