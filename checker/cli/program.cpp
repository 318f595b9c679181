#include "cli/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "analysis/overlap.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "record/simulated_card.hpp"
#include "runner/compile/argv.hpp"
#include "runner/compile/user_flags.hpp"
#include "runner/gpu/compute_sanitizer.hpp"
#include "runner/gpu/driver.hpp"
#include "runner/process/interruption.hpp"
#include "runner/process/machine.hpp"
#include "runner/run_program.hpp"
#include "runner/symbols.hpp"

namespace warpschool::cli {
namespace {

std::optional<runner::ChosenTarget> target_for(const runner::NvccLine& line,
                                               const RunOptions& options) {
    if (options.device() == Device::gpu)
        return runner::choose_target(line, runner::gpu().name, runner::gpu().architecture);
    const hardware::Card& card =
        hardware::card_named(options.card.empty() ? hardware::default_card : options.card);
    return runner::choose_target(line, card.name, static_cast<int>(card.limits.capability));
}

constexpr std::uint64_t gibibyte = 1 << 30;

/// For "8G", "1.5GB" or "512MiB".
std::uint64_t memory_size(const std::string& text, const hardware::Card& card) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    const std::string unit = lower_case(trimmed(end));
    const double bytes = number * (unit.starts_with('g') ? gibibyte : gibibyte >> 10);
    if (!runner::is_among(unit, "g gb gib m mb mib") || !(bytes >= gibibyte >> 10))
        throw Error(fmt::format("--memory takes a size such as 512M or 8G, not `{}`", text));
    if (bytes > static_cast<double>(card.memory.gigabytes * gibibyte)) {
        throw Error(fmt::format("--memory cannot be more than the {} GB that an {} has",
                                card.memory.gigabytes, card.name));
    }
    return static_cast<std::uint64_t>(bytes);
}

}  // namespace

Arguments add_device_options(Arguments arguments, DeviceOptions& options) {
    const std::string card_help = "The card to simulate: " + hardware::card_names();
    return arguments.text("--card", options.card, card_help.c_str())
        .text("--memory", options.memory,
              "Its memory, such as 8G; half of this machine's by default");
}

void choose_device(Setup& setup, const DeviceOptions& options) {
    const hardware::Card& card =
        hardware::card_named(options.card.empty() ? hardware::default_card : options.card);
    choose_card(setup, card);
    setup.cores = runner::default_jobs();
    // The rest is for the program's copies on the host, and for what the checks keep.
    const std::uint64_t half = runner::machine_memory_bytes() / 2 / gibibyte * gibibyte;
    setup.profile.memory_bytes =
        options.memory.empty()
            ? std::clamp(half, DeviceProfile{}.memory_bytes, card.memory.gigabytes * gibibyte)
            : memory_size(options.memory, card);
}

Arguments add_program_options(Arguments arguments, RunOptions& options) {
    return add_device_options(arguments, options)
        .texts("FILE", options.files, "Source files, objects and libraries", true)
        .flag("--debug", options.debug, "Run the unoptimised device code")
        .flag("--rdc", options.rdc, "Let device code use other files' functions and variables")
        .flag("--openmp", options.openmp, "Compile host code with OpenMP")
        .flag("--host-races", options.host_races,
              "Look for races between host threads and callbacks")
        .foreign(options.nvcc_flags, runner::nvcc_option_length,
                 "nvcc's own flags work too, such as -arch=sm_90, -I DIR, -D NAME=VALUE, "
                 "-std=c++20 and -lcublas.")
        .after_dashes(options.arguments);
}

bool names_an_exercise(const RunOptions& options) {
    const fs::path name = options.files.front();
    return options.files.size() == 1 && !name.has_extension() && !fs::is_regular_file(name);
}

void refuse_program_options(const RunOptions& options) {
    if (!options.nvcc_flags.empty() || !options.arguments.empty() || options.debug || options.rdc ||
        options.openmp || options.host_races)
        throw Error(
            "An exercise is built and run as its checks say, so it takes no flags for nvcc and no "
            "arguments.");
}

runner::Recipe recipe_for(const RunOptions& options) {
    if (options.device() == Device::gpu && !runner::gpu().usable()) {
        throw Error(runner::gpu().problem + " Leave out --device gpu to use the simulated device.");
    }
    const runner::NvccLine line = runner::parse_nvcc_line(options.nvcc_flags);
    runner::Recipe recipe = runner::recipe_for({options.files.begin(), options.files.end()});
    recipe.device_lambdas = true;
    recipe.links_device_code = options.rdc;
    recipe.openmp = options.openmp;
    recipe.finds_host_races = options.host_races;
    recipe.device = options.device();
    if (recipe.device == Device::sim) recipe.code = runner::DeviceCode::both;
    if (options.debug) recipe.code = runner::DeviceCode::unoptimised;
    runner::apply_flags(line, recipe);
    if (const auto chosen = target_for(line, options)) {
        recipe.target = chosen->target;
        if (!chosen->caution.empty()) say_on_stderr(wrapped(chosen->caution, 0));
    }
    return recipe;
}

Paths inputs_of(const runner::Recipe& recipe, const RunOptions& options) {
    std::vector<std::string> macros;
    macros.reserve(recipe.defines.size());
    for (const std::string& define : recipe.defines) {
        // A macro may make the quotes itself.
        macros.push_back(fmt::format("#define \"{}\"", define.substr(define.find('=') + 1)));
    }
    Paths inputs =
        files_named_by({options.files.begin(), options.files.end()}, recipe.include_dirs, macros);
    inputs.emplace_back("/dev/stdin");
    for (const Paths& more : {files_among(options.arguments), runner::files_linked_by(recipe)})
        inputs.insert(inputs.end(), more.begin(), more.end());
    return inputs;
}

Paths files_among(const std::vector<std::string>& words) {
    Paths files;
    for (const std::string& word : words) {
        for (const std::string& name : {word, word.substr(word.find('=') + 1)}) {
            if (std::error_code absent; fs::is_regular_file(name, absent)) files.emplace_back(name);
        }
    }
    return files;
}

runner::Built build_with_progress(const runner::Recipe& recipe, const RunOptions& options) {
    Progress progress;
    progress.show("Compiling " + joined(options.files, " "));
    try {
        runner::Built built = runner::build(recipe);
        progress.clear();
        if (built.program &&
            runner::asks_for_resources(runner::parse_nvcc_line(options.nvcc_flags))) {
            for (const std::string& log : built.program->ptxas_logs)
                say_on_stderr(runner::resource_lines(read_file(log)));
        }
        return built;
    } catch (const Error&) {
        if (runner::interruption() == 0) throw;
        return {
            .failure = {.kind = FindingKind::timeout,
                        .severity = Severity::note,
                        .message = fmt::format("The compiler was {}.", runner::interruption_text()),
                        .fix = "Nothing was run."}};
    }
}

Setup setup_for(const RunOptions& options) {
    Setup setup{.seed = options.seed, .measure = options.views.wants_timeline()};
    setup.modelling = options.views.wants_timeline() ? Modelling::all : Modelling::once_timed;
    if (options.host_races) {
        if (options.device() == Device::gpu)
            throw Error(
                "--host-races needs the simulated device, so it cannot go with --device gpu");
        setup.turns = options.seed % 2 == 1 ? Turns::callbacks_early : Turns::callbacks_late;
    }
    if (options.device() == Device::sim) {
        choose_device(setup, options);
    } else if (!options.card.empty()) {
        throw Error("--card picks the simulated card, so it cannot go with --device gpu");
    } else if (!options.memory.empty()) {
        throw Error("--memory is the simulated card's, so it cannot go with --device gpu");
    }
    return setup;
}

Record record_of(const runner::BuiltProgram& program, const Setup& setup,
                 const RunOptions& options) {
    const runner::RunPlan how{.setup = setup, .arguments = options.arguments, .interactive = true};
    Record record = runner::run_program(program, how);
    if (options.sanitize && runner::interruption() == 0) runner::sanitize(program, how, record);
    runner::Symbols(program).locate(record);
    add_trace_findings(record, program.own_texts());
    record.findings.insert(record.findings.begin(), program.warnings.begin(),
                           program.warnings.end());
    return record;
}

void add_trace_findings(Record& record, const analysis::SourceTexts& texts) {
    analysis::add_call_mistakes(record, texts);
    if (runner::interruption() != 0) return;
    if (auto note = analysis::missed_overlap(record.trace))
        record.findings.push_back(std::move(*note));
}

int status_of(const Record& record) {
    if (has_error(record.findings, FindingKind::unsupported)) return exit_trouble;
    return record.exit_code == 0 && has_error(record.findings) ? exit_failed : record.exit_code;
}

}  // namespace warpschool::cli
