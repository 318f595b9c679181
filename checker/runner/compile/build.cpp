#include "runner/compile/build.hpp"

#include <fmt/core.h>

#include <future>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "ptx/restrict_marks.hpp"
#include "runner/cache.hpp"
#include "runner/compile/argv.hpp"
#include "runner/compile/build_failure.hpp"
#include "runner/compile/compile_warnings.hpp"
#include "runner/compile/extra_libraries.hpp"
#include "runner/compile/instrumentation.hpp"
#include "runner/compile/staging.hpp"
#include "runner/compile/user_flags.hpp"
#include "runner/gpu/driver.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::runner {
namespace {

/// Changes with what a cache entry holds.
constexpr const char* entry_layout = "program 3";
constexpr const char* program_with_turns = "program_with_turns";

bool takes_turns(const Recipe& recipe) {
    return recipe.finds_host_races && recipe.device == Device::sim;
}

Argv nvcc_flags(const Recipe& recipe) {
    // sm_75 is CUDA 13's oldest target, so what passes runs on every GPU that it supports.
    const Target usual = recipe.device == Device::gpu ? Target{gpu().architecture} : Target{};
    Argv flags = Argv{toolchain().nvcc, "-ccbin", toolchain().host_compiler,
                      "-std=" + recipe.standard, recipe.target.value_or(usual).flag()} +
                 recipe.flags;
    if (recipe.device_lambdas) flags.emplace_back("--extended-lambda");
    if (recipe.links_device_code) flags.emplace_back("-rdc=true");
    if (recipe.openmp) flags.emplace_back("-Xcompiler=-fopenmp");
    for (const std::string& define : recipe.defines)
        flags.push_back("-D" + replaced(define, ",", "\\,"));
    return flags;
}

Argv compile_flags(const Recipe& recipe) {
    Argv flags{"-c",
               "--keep",
               "-Xptxas",
               "-v",
               "-Xcompiler",
               "-g1,-Wformat",
               recipe.code == DeviceCode::unoptimised ? "-G" : "-lineinfo"};
    if (recipe.device == Device::gpu) return flags;
    // The preprocessed host code is then compiled once more.
    if (takes_turns(recipe)) flags.emplace_back("-Xcompiler=-save-temps=obj");
    return flags + instrumented_compile_flags();
}

/// The simulated runtime stands for all of the toolkit's libraries.
Argv library_flags(const Recipe& recipe) {
    Argv flags(recipe.shared_libraries.begin(), recipe.shared_libraries.end());
    for (const fs::path& folder : recipe.library_dirs) {
        const std::string path = fs::absolute(folder);
        flags = flags + Argv{"-L" + path, "-Xlinker", "-rpath=" + path};
    }
    if (recipe.device == Device::gpu)
        flags.push_back("-L" + toolchain().cudart().parent_path().string());
    for (const std::string& library : recipe.libraries) {
        if (library.starts_with("cudart") || library == "cudadevrt") continue;
        if (recipe.device == Device::gpu) {
            flags = flags + real_library_flags(library);
        } else if (!is_toolkit_library(library)) {
            flags.push_back("-l" + library);
        }
    }
    // The runtime has cuBLAS in it, which a bare nvcc does not link.
    if (std::ranges::none_of(recipe.libraries,
                             [](auto& name) { return name.starts_with("cublas"); }))
        flags.emplace_back(without_cublas);
    for (const std::string& option : recipe.linker_options)
        flags = flags + Argv{"-Xlinker", option};
    return flags;
}

Argv link_flags(const Recipe& recipe) {
    Argv flags = library_flags(recipe) + Argv{"-no-pie", "-pthread", "-ldl"};
    // What our runtime's own libraries need may lie where only the loader looks.
    flags.emplace_back("-Wl,--allow-shlib-undefined");
    // The program calls the hooks, and only they call OpenMP's library.
    if (recipe.openmp) flags.insert(flags.end(), {"-fopenmp", "-Wl,--no-as-needed"});
    if (recipe.device == Device::gpu) return flags;
    return flags + instrumented_link_flags();
}

Argv runtime_libraries(Device device, const fs::path& runtime) {
    if (device == Device::sim) return {runtime};
    if (toolchain().cudart().empty()) throw Error("the CUDA Toolkit's libcudart is missing");
    return {"-Wl,--no-as-needed", runtime, toolchain().cudart()};
}

/// One build in a scratch folder, whose products go into a cache entry.
class Builder {
public:
    Builder(const Recipe& recipe, fs::path entry) : recipe_(recipe), entry_(std::move(entry)) {
        stage(recipe_, scratch_.path());
        for (const auto& [path, text] : hook_headers()) write_file(scratch_ / path, text);
    }

    /// Returns what went wrong, if anything did.
    std::optional<Finding> build() {
        for (std::size_t file = 0; file < recipe_.files.size(); ++file) {
            if (!recipe_.files[file].compiled) continue;
            const Finished compiled = compile(file);
            if (compiled.succeeded()) continue;
            Finding finding = failure(compiled);
            if (finding.locations.empty() && compiled.ending == Ending::by_itself) try_compiler();
            return finding;
        }
        add_prebuilt();
        if (recipe_.links_device_code) {
            if (const Finished linked = link_device_code(); !linked.succeeded())
                return failure(linked);
        }
        if (const Finished linked = link("program", objects_); !linked.succeeded())
            return failure(linked);
        if (takes_turns(recipe_)) {
            if (const Finished built = build_with_turns(); !built.succeeded())
                return failure(built);
            fs::copy_file(scratch_ / program_with_turns, entry_ / program_with_turns);
        }

        fs::copy_file(scratch_ / "program", entry_ / "program");
        write_file(entry_ / "compiler_output", compiler_output_);
        write_file(entry_ / "compiled_in", scratch_.path().string());
        std::string listing;
        for (const std::string& header : headers_) {
            listing += fmt::format("{} {}\n", sha256(read_file(scratch_ / header)), header);
        }
        write_file(entry_ / "headers", listing);
        return std::nullopt;
    }

private:
    [[nodiscard]] Finished run(Argv arguments) const {
        return execute_compiler(tool_command(
            std::move(arguments), scratch_.path(),
            {.sandbox = recipe_.sandbox, .readable = entry_, .writable = scratch_.path()}));
    }

    /// A sandbox cannot see the checker's build folder, so its program has a copy.
    [[nodiscard]] fs::path runtime() const {
        fs::path built =
            recipe_.device == Device::sim ? toolchain().sim_runtime : toolchain().gpu_runtime;
        if (recipe_.sandbox == nullptr) return built;
        fs::copy_file(built, entry_ / built.filename(), fs::copy_options::skip_existing);
        return entry_ / built.filename();
    }

    Finished compile(std::size_t file) {
        const std::string& path = recipe_.files[file].path;
        const std::string out = fmt::format("out{}", file);
        fs::create_directory(scratch_ / out);
        const Argv nvcc = nvcc_flags(recipe_) + include_flags(recipe_, file) + Argv{path};
        std::future<Finished> second;
        if (recipe_.code == DeviceCode::both) {
            // A class keeps every core busy already, and one compiler at a time halves its memory.
            const auto when =
                recipe_.sandbox != nullptr ? std::launch::deferred : std::launch::async;
            second = std::async(when, [&] {
                return run(nvcc + Argv{"-G", "--ptx", "-o", out + "/debug"});
            });
        }
        objects_.push_back(out + "/object.o");
        Finished compiled = run(nvcc + compile_flags(recipe_) +
                                Argv{listed_file_flag(ptx_files_), "--keep-dir", out, "-o",
                                     objects_.back(), "-MMD", "-MF", out + "/rule"});
        headers_.merge(linked_headers(recipe_, scratch_ / out / "rule"));
        if (!compiled.succeeded()) return compiled;
        compiler_output_ += compiled.err + compiled.out;

        const fs::path ptx = scratch_ / out / fs::path(path).filename().replace_extension(".ptx");
        if (!fs::exists(ptx)) return compiled;
        ++ptx_files_;
        const std::string marks =
            ptx::restrict_marks(read_file(fs::path(ptx).replace_extension(".cpp1.ii")));
        keep_ptx(ptx, marks, fmt::format("{}.ptx", file));
        write_file(entry_ / fmt::format("{}.ptxas", file), compiled.err + compiled.out);
        if (!second.valid()) return compiled;
        compiled = second.get();
        if (compiled.succeeded())
            keep_ptx(scratch_ / out / "debug", marks, fmt::format("{}.debug.ptx", file));
        return compiled;
    }

    /// nvcc is given their names, so those must be plain.
    void add_prebuilt() {
        for (const fs::path& file : recipe_.prebuilt) {
            objects_.push_back(
                fmt::format("prebuilt/{}{}", objects_.size(), file.extension().string()));
            fs::create_directories(scratch_ / "prebuilt");
            fs::create_symlink(fs::absolute(file), scratch_ / objects_.back());
        }
    }

    /// The simulator links the PTX itself, but the host's code needs what this registers.
    Finished link_device_code() {
        const std::string linked = "device_link.o";
        // Both links take from this only if a kernel calls CUDA. The simulator runs none of it.
        const fs::path device_runtime = toolchain().device_runtime();
        const Argv libraries = device_runtime.empty() ? Argv{} : Argv{device_runtime};
        Argv flags = nvcc_flags(recipe_);
        // -x would have the objects read as source files.
        for (auto x = flags.end(); (x = std::ranges::find(flags, "-x")) != flags.end();)
            flags.erase(x, x + 2);
        Finished finished =
            run(flags + objects_ + libraries + Argv{"-dlink", "--cudadevrt=none", "-o", linked});
        objects_ = objects_ + Argv{linked} + libraries;
        return finished;
    }

    /// Compiles each file's host code again, and shares all else with the first build.
    [[nodiscard]] Finished build_with_turns() const {
        Argv objects = objects_;
        for (std::string& object : objects) {
            const fs::path source = preprocessed_source_of(scratch_ / object);
            if (source.empty()) continue;
            write_file(source, source_with_turns(read_file(source)));
            object += ".turns.o";
            Finished compiled = run(Argv{toolchain().host_compiler, "-c", "-g1", "-o", object} +
                                    compile_flags_with_turns(source, recipe_.standard) +
                                    (recipe_.openmp ? Argv{"-fopenmp"} : Argv{}));
            if (!compiled.succeeded()) return compiled;
        }
        write_file(scratch_ / version_script_path, version_script);
        return link(program_with_turns, objects + link_flags_with_turns());
    }

    /// A toolkit function that the runtime lacks gets a stand-in, which reports the call if it is
    /// ever made.
    [[nodiscard]] Finished link(const std::string& program, const Argv& inputs) const {
        const Argv command = Argv{toolchain().host_compiler, "-o", program} + inputs +
                             runtime_libraries(recipe_.device, runtime()) + link_flags(recipe_);
        Finished linked = run(command);
        const std::set<std::string> lacking = lacking_functions(linked);
        if (lacking.empty()) return linked;
        // No copy of a source has a space in its name.
        const std::string stand_ins = "stand ins.cpp";
        write_file(scratch_ / stand_ins, stand_ins_for(lacking));
        return run(Argv{command.front(), stand_ins} + Argv(command.begin() + 1, command.end()));
    }

    void keep_ptx(const fs::path& ptx, const std::string& marks, const std::string& name) const {
        write_file(entry_ / name, with_relative_files(read_file(ptx), scratch_.path()) + marks);
    }

    [[nodiscard]] Finding failure(const Finished& tool) const {
        BuiltProgram program = describe(recipe_, scratch_.path(), headers_);
        program.sandbox = recipe_.sandbox;
        return build_failure(tool, program);
    }

    /// An error at none of the program's lines may be the toolchain's own, as when an update of the
    /// system has broken it. Throws Error if so.
    void try_compiler() const {
        const Finished tried = run(nvcc_flags({.device = recipe_.device}) +
                                   Argv{"-c", "-x", "cu", "/dev/null", "-o", "trial.o"});
        if (tried.succeeded()) return;
        throw Error(fmt::format(
            "nvcc cannot compile even an empty file here. If the system has been updated, delete "
            "the build folder and run ./warpschool again. nvcc said:\n{}",
            failure(tried).message));
    }

    const Recipe& recipe_;
    fs::path entry_;
    TempDir scratch_{fs::canonical(fs::temp_directory_path())};
    Argv objects_;
    std::size_t ptx_files_ = 0;
    std::set<std::string> headers_;
    std::string compiler_output_;
};

std::string key_of(const Recipe& recipe) {
    Argv parts = Argv{entry_layout, toolchain().identity(), std::string(name_of(recipe.device)),
                      std::to_string(static_cast<int>(recipe.code)),
                      std::to_string(recipe.include_dirs.size())} +
                 nvcc_flags(recipe) + compile_flags(recipe) + link_flags(recipe);
    if (takes_turns(recipe))
        parts = parts + compile_flags_with_turns({}, recipe.standard) + link_flags_with_turns();
    for (const HookHeader& header : hook_headers()) parts.push_back(header.text);
    for (const fs::path& file : files_linked_by(recipe)) parts.push_back(sha256(read_file(file)));
    for (const StagedFile& file : recipe.files) {
        parts =
            std::move(parts) + Argv{file.path, file.source.text, file.compiled ? "compiled" : ""};
    }
    return cache_key(parts);
}

/// The program in a cache entry, unless a header that it was built from has changed.
std::optional<BuiltProgram> load(const Recipe& recipe, const fs::path& entry) {
    std::set<std::string> headers;
    const std::string listing = read_file(entry / "headers");
    for (const std::string_view line : lines_of(listing)) {
        const std::string_view header = line.substr(line.find(' ') + 1);
        const fs::path path = behind_link(recipe, header);
        if (!fs::is_regular_file(path) || !line.starts_with(sha256(read_file(path))))
            return std::nullopt;
        headers.emplace(header);
    }
    BuiltProgram program = describe(recipe, read_file(entry / "compiled_in"), headers);
    program.executable = entry / "program";
    program.warnings = compile_warnings(read_file(entry / "compiler_output"), program);
    for (std::size_t file = 0; file < recipe.files.size(); ++file) {
        const std::string stem = entry / std::to_string(file);
        if (!fs::exists(stem + ".ptx")) continue;
        program.ptx.push_back(stem + ".ptx");
        program.ptxas_logs.push_back(stem + ".ptxas");
        if (recipe.code == DeviceCode::both) program.unoptimised_ptx.push_back(stem + ".debug.ptx");
    }
    return program;
}

Built completed(const Recipe& recipe, BuiltProgram program) {
    if (takes_turns(recipe)) {
        auto second = std::make_shared<BuiltProgram>(program);
        second->executable.replace_filename(program_with_turns);
        program.with_turns = std::move(second);
    }
    return {.program = std::move(program)};
}

Built build_in_private(const Recipe& recipe) {
    const auto folder = std::make_shared<const TempDir>();
    if (const auto failure = Builder(recipe, folder->path()).build()) return {.failure = *failure};
    BuiltProgram program = load(recipe, folder->path()).value();
    // A confined linker may not change a file's mode.
    fs::permissions(program.executable, fs::perms::owner_all);
    if (takes_turns(recipe)) fs::permissions(*folder / program_with_turns, fs::perms::owner_all);
    program.sandbox = recipe.sandbox;
    program.private_folder = folder;
    return completed(recipe, std::move(program));
}

}  // namespace

Built build(const Recipe& recipe) {
    if (recipe.sandbox != nullptr) return build_in_private(recipe);
    const std::string key = key_of(recipe);
    for (int attempt = 0; attempt < 2; ++attempt) {
        std::optional<Finding> failure;
        const std::optional<fs::path> entry = cached(key, [&](const fs::path& draft) {
            failure = Builder(recipe, draft).build();
            return !failure;
        });
        if (!entry) return {.failure = *failure};
        if (auto program = load(recipe, *entry)) return completed(recipe, std::move(*program));
        forget_cached(key);
    }
    throw Error("a header changed while the program was being compiled; try again");
}

}  // namespace warpschool::runner
