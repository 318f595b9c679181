#include "runner/symbols.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "record/kernel_profile.hpp"
#include "record/steps.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::runner {
namespace {

/// The program is not position-independent, so it lies below this and every library above.
constexpr std::uint64_t end_of_program = std::uint64_t{1} << 31;

}  // namespace

Symbols::Symbols(const BuiltProgram& program)
    : images_{{.path = program.executable, .begin = 1, .end = end_of_program}},
      source_at_([&program](const fs::path& path) { return program.source_at(path); }),
      sandbox_(program.sandbox) {}

Symbols::Symbols(std::vector<wire::Image> images, FindSource source_at)
    : images_(std::move(images)), source_at_(std::move(source_at)) {}

void Symbols::look_up(const std::vector<Location*>& locations) {
    for (const wire::Image& image : images_) look_up(image, locations);
}

void Symbols::look_up(const wire::Image& image, const std::vector<Location*>& locations) {
    std::string wanted;
    for (const Location* location : locations) {
        for (const std::uint64_t address : location->frames) {
            if (address < image.begin || address >= image.end ||
                !known_.try_emplace(address).second)
                continue;
            // A return address may belong to the next line; the byte before it is in the call.
            wanted += fmt::format("{:#x}\n", address - image.base - 1);
        }
    }
    if (wanted.empty()) return;

    Command command =
        tool_command({toolchain().addr2line, "-afi", "-e", image.path}, "/",
                     {.sandbox = sandbox_, .readable = fs::path(image.path).parent_path()});
    command.input = {wanted};
    command.on_interruption = OnInterruption::finish;
    const Finished finished = execute(command);
    if (!finished.succeeded()) throw Error("addr2line could not read the program: " + finished.err);
    const std::vector<std::string_view> lines = lines_of(finished.out);
    std::uint64_t address = 0;
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        if (lines[i].starts_with("0x")) {
            address = std::strtoull(std::string(lines[i]).c_str(), nullptr, 16) + image.base + 1;
            continue;
        }
        const std::string function(lines[i]);
        const std::string place(lines[++i]);
        const std::size_t colon = place.rfind(':');
        const auto line =
            static_cast<std::uint32_t>(std::strtoul(place.c_str() + (colon + 1), nullptr, 10));
        known_[address].push_back({function, source_at_(place.substr(0, colon)), line});
    }
}

void Symbols::locate(Location& location) const {
    const SourceFrame* chosen = nullptr;
    bool after_stub = false;
    for (const std::uint64_t address : std::exchange(location.frames, {})) {
        const auto frames = known_.find(address);
        if (frames == known_.end()) continue;
        for (const SourceFrame& frame : frames->second) {
            // A launch passes through nvcc's stub, and before that a function at the kernel's own
            // line.
            const bool stub = contains(frame.function, "__device_stub_");
            if (std::exchange(after_stub, stub) || stub || frame.file == nullptr) continue;
            if (chosen == nullptr || (chosen->file->provided && !frame.file->provided)) {
                chosen = &frame;
            } else if (frame.file == chosen->file && !frame.file->provided) {
                location.callers.push_back(frame.line);
            }
        }
    }
    const StagedFile* file = chosen != nullptr ? chosen->file : source_at_(location.file);
    if (chosen != nullptr) location.line = chosen->line;
    if (file != nullptr) location.file = file->source.name;
    location.provided = file != nullptr && file->provided;
}

Location Symbols::located(Location location) {
    look_up({&location});
    locate(location);
    return location;
}

void Symbols::locate(Record& record) {
    std::vector<Location*> locations;
    locations.reserve(record.trace.calls.size());
    for (Call& call : record.trace.calls) locations.push_back(&call.location);
    for (Finding& finding : record.findings) {
        for (Location& location : finding.locations) locations.push_back(&location);
    }
    for (Result& result : record.results) {
        for (HeapUse& use : result.heap) locations.push_back(&use.location);
    }
    for (Operation& operation : record.trace.operations) {
        for (LineCounters& line : operation.lines) locations.push_back(&line.location);
        if (operation.profile == nullptr) continue;
        for (LineCost& line : operation.profile->lines) locations.push_back(&line.location);
        locations.push_back(&operation.profile->guessed_at);
    }
    for (Annotation& annotation : record.trace.annotations)
        locations.push_back(&annotation.location);
    for (inquiry::Clue& clue : record.clues) locations.push_back(&clue.location);
    for (ClockRead& read : record.clock_reads) locations.push_back(&read.location);
    if (record.steps != nullptr) {
        for (Location& line : record.steps->lines) locations.push_back(&line);
    }
    locations.push_back(&record.exited_at);
    look_up(locations);
    for (Location* location : locations) locate(*location);
    for (Finding& finding : std::exchange(record.findings, {})) {
        std::erase_if(finding.locations,
                      [](const Location& location) { return location.file.empty(); });
        fold_into(record.findings, std::move(finding));
    }
}

}  // namespace warpschool::runner
