// Holds the values that `step` records to those that cuda-gdb showed on a GPU.
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "testing/product.hpp"

using namespace warpschool;
using Json = nlohmann::json;

namespace {

/// The values that were seen, in order, by "thread line name".
using Sightings = std::map<std::string, std::vector<double>>;

double number_in(const Json& value) {
    if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
    if (!value.is_string()) return value.get<double>();
    const std::string pointer = value;
    REQUIRE(pointer.starts_with("&in["));
    return std::stod(pointer.substr(4));
}

Sightings on_gpu(const fs::path& folder) {
    Sightings seen;
    const std::string record = read_file(folder / "kernels.recorded");
    for (const std::string_view line : lines_of(record)) {
        const std::string value(line.substr(line.find('=') + 1));
        std::vector<double>& values = seen[std::string(line.substr(0, line.find('=')))];
        if (value == "<optimized out>") continue;
        values.push_back(value == "true" ? 1 : value == "false" ? 0 : std::stod(value));
    }
    return seen;
}

void add_sightings(const Json& steps, const std::vector<std::string_view>& source, int thread,
                   Sightings& seen) {
    constexpr std::string_view marker = "  // look: ";
    std::map<int, std::map<std::string, Json>> by_call;
    for (const Json& step : steps) {
        const auto lanes = step["lanes"].get<std::vector<int>>();
        const auto lane = std::ranges::find(lanes, thread % 32);
        if (step["warp"] != thread / 32 || lane == lanes.end()) continue;
        auto& held = by_call[step["call"]];
        const std::string_view code = source.at(step["line"].get<std::size_t>() - 1);
        if (const std::size_t at = code.find(marker); at != std::string::npos) {
            for (const std::string_view name : split(code.substr(at + marker.size()), ' ')) {
                const std::string key =
                    std::to_string(thread) + " " + step["line"].dump() + " " + std::string(name);
                const std::string variable = replaced(name, "-in", "");
                REQUIRE_MESSAGE(held.contains(variable), key);
                seen[key].push_back(number_in(held[variable]));
            }
        }
        for (const auto& [name, values] : step["values"].items())
            held[name] = values[lane - lanes.begin()];
        for (const auto& [call, set] : step["callers"].items()) {
            for (const auto& [name, values] : set.items())
                by_call[std::stoi(call)][name] = values[lane - lanes.begin()];
        }
    }
}

}  // namespace

TEST_CASE("step shows the values that cuda-gdb showed") {
    const fs::path folder = testing::source_dir() / "checker/conformance/stepped";
    const std::string source = read_file(folder / "kernels.cu");
    const TempDir scratch;
    Sightings simulated;
    for (int launch = 1; launch <= 10; ++launch) {
        const runner::Finished ran =
            testing::run_product({"step", "kernels.cu", "--launch", std::to_string(launch),
                                  "--json", scratch / "s.json"},
                                 folder);
        REQUIRE_MESSAGE(ran.succeeded(), ran.err);
        const Json steps = Json::parse(read_file(scratch / "s.json"))["steps"];
        for (const int thread : {5, 38}) add_sightings(steps, lines_of(source), thread, simulated);
    }
    const Sightings real = on_gpu(folder);
    CHECK(simulated.size() == real.size());
    for (const auto& [key, values] : real) {
        INFO(key);
        // cuda-gdb has none for a variable whose register has been used again.
        if (!values.empty()) CHECK(simulated[key].size() == values.size());
        // The two print a float with different numbers of digits.
        for (std::size_t nth = 0; nth < std::min(values.size(), simulated[key].size()); ++nth)
            CHECK(static_cast<float>(simulated[key][nth]) == static_cast<float>(values[nth]));
    }
}
