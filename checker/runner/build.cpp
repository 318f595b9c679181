#include "runner/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <future>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "record/redirected.hpp"
#include "runner/cache.hpp"
#include "runner/diagnostics.hpp"
#include "runner/gpu.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::runner {
namespace {

using Words = std::vector<std::string>;

/// Changes with what a cache entry holds.
constexpr const char* entry_layout = "program 1";
/// The scratch folder's links to the user's folders are called in0, in1, ...
constexpr std::string_view link_prefix = "in";

constexpr const char* inline_atomics_path = "hooks/inline_atomics.h";

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Words nvcc_flags(const Recipe& recipe) {
    // sm_75 is CUDA 13's oldest target, so what passes runs on every GPU that it supports.
    const int architecture = recipe.device == Device::gpu ? gpu().architecture : 75;
    Words flags{toolchain().nvcc, "-ccbin", toolchain().host_compiler, "-std=c++17",
                fmt::format("-arch=sm_{}", architecture)};
    if (recipe.device_lambdas) flags.emplace_back("--extended-lambda");
    for (const std::string& define : recipe.defines)
        flags.push_back("-D" + replaced(define, ",", "\\,"));
    return flags;
}

Words compile_flags(const Recipe& recipe) {
    Words flags{"-c",
                "--keep",
                "-Xptxas",
                "-v",
                "-Xcompiler",
                "-g1",
                recipe.code == DeviceCode::unoptimised ? "-G" : "-lineinfo"};
    if (recipe.device == Device::gpu) return flags;
    // Calls for atomics let the runtime tell them from plain accesses.
    return flags + Words{"-include", inline_atomics_path, "-Xcompiler",
                         "-fsanitize=address,-fsanitize-recover=address,-fno-inline-atomics"};
}

/// Sends these calls from the program's host code to the hooks in runtime/simulated/.
std::string redirections() {
    std::string flag = "-Wl";
    for (const char* size : {"1", "2", "4", "8", "16", "_n"}) {
        flag += fmt::format(
            ",--wrap=__asan_report_load{0}_noabort,--wrap=__asan_report_store{0}_noabort", size);
    }
    for (const char* function :
         {"__atomic_load_1", "__atomic_load_2", "__atomic_load_4", "__atomic_load_8", "fread",
          "fwrite", "memcpy", "memmove", "memset", "nanosleep", "pthread_mutex_lock", "sched_yield",
          "usleep", "pthread_create", "pthread_join", WARPSCHOOL_START_THREAD,
          WARPSCHOOL_JOIN_THREAD}) {
        flag += fmt::format(",--wrap={}", function);
    }
#define REDIRECT(function) ",--wrap=" #function
    return flag + WARPSCHOOL_SYNCHRONISING_CALLS(REDIRECT);
}

/// The compiler makes no call for these atomics, so a macro adds one.
std::string inline_atomics_header() {
    std::string text =
        "#if defined __cplusplus && !defined __CUDA_ARCH__\n"
        "extern \"C\" void warpschool_synchronises();\n";
    for (const char* builtin :
         {"__atomic_test_and_set", "__sync_lock_test_and_set", "__sync_bool_compare_and_swap",
          "__sync_val_compare_and_swap", "__sync_fetch_and_add", "__sync_add_and_fetch",
          "__sync_fetch_and_sub", "__sync_sub_and_fetch", "__sync_fetch_and_or",
          "__sync_or_and_fetch", "__sync_synchronize"}) {
        text += fmt::format("#define {0}(...) (warpschool_synchronises(), {0}(__VA_ARGS__))\n",
                            builtin);
    }
    return text + "#endif\n";
}

Words link_flags(const Recipe& recipe) {
    Words flags{"-no-pie", "-pthread", "-ldl"};
    if (recipe.device == Device::gpu) return flags;
    return flags + Words{"-fsanitize=address", "-latomic", redirections()};
}

Words runtime_libraries(Device device, const fs::path& runtime) {
    if (device == Device::sim) return {runtime};
    if (toolchain().cudart().empty()) throw Error("the CUDA Toolkit's libcudart is missing");
    return {"-Wl,--no-as-needed", runtime, toolchain().cudart()};
}

/// The folders that the links stand for: those asked for, then each file's home.
std::vector<fs::path> linked_folders(const Recipe& recipe) {
    std::vector<fs::path> folders = recipe.include_dirs;
    for (const StagedFile& file : recipe.files) folders.push_back(file.home);
    return folders;
}

std::string link_name(std::size_t index) {
    return fmt::format("{}{}", link_prefix, index);
}

/// The user's file that a path through one of the links stands for, or an empty path.
fs::path behind_link(const Recipe& recipe, std::string_view path) {
    const std::vector<fs::path> folders = linked_folders(recipe);
    for (std::size_t i = 0; i < folders.size(); ++i) {
        const std::string prefix = link_name(i) + "/";
        if (path.starts_with(prefix)) return folders[i] / path.substr(prefix.size());
    }
    return {};
}

void stage(const Recipe& recipe, const fs::path& scratch) {
    write_file(scratch / inline_atomics_path, inline_atomics_header());
    for (const StagedFile& file : recipe.files) write_file(scratch / file.path, file.source.text);
    const std::vector<fs::path> folders = linked_folders(recipe);
    for (std::size_t i = 0; i < folders.size(); ++i) {
        if (!folders[i].empty())
            fs::create_symlink(fs::absolute(folders[i]), scratch / link_name(i));
    }
}

Words include_flags(const Recipe& recipe, std::size_t file) {
    Words flags;
    if (!recipe.files[file].home.empty()) {
        flags = {"-Xcompiler", "-iquote" + link_name(recipe.include_dirs.size() + file)};
    }
    for (std::size_t i = 0; i < recipe.include_dirs.size(); ++i)
        flags.push_back("-I" + link_name(i));
    return flags;
}

/// The headers that a dependency file names through the links.
std::set<std::string> linked_headers(const Recipe& recipe, const fs::path& dependency_file) {
    std::set<std::string> headers;
    if (!fs::exists(dependency_file)) return headers;
    const std::string rule = read_file(dependency_file);
    for (std::string_view line : lines_of(rule)) {
        if (line.ends_with('\\')) line.remove_suffix(1);
        const std::string path = replaced(trimmed(line), "\\ ", " ");
        if (!behind_link(recipe, path).empty()) headers.insert(path);
    }
    return headers;
}

std::string relative_name(const fs::path& path, const fs::path& scratch) {
    const std::string normal = path.lexically_normal();
    const std::string prefix = scratch.string() + "/";
    return normal.starts_with(prefix) ? normal.substr(prefix.size()) : normal;
}

/// PTX whose `.file` lines give the keys of Program::sources.
std::string with_relative_files(std::string_view ptx, const fs::path& scratch) {
    std::string result;
    for (const std::string_view line : lines_of(ptx)) {
        const std::vector<std::string_view> parts =
            trimmed(line).starts_with(".file") ? split(line, '"') : std::vector<std::string_view>{};
        result += parts.size() == 3 ? fmt::format("{}\"{}\"{}", parts[0],
                                                  relative_name(parts[1], scratch), parts[2])
                                    : std::string(line);
        result += '\n';
    }
    return result;
}

Program describe(const Recipe& recipe, const fs::path& scratch,
                 const std::set<std::string>& headers) {
    Program program{.device = recipe.device, .compiled_in = scratch};
    for (const StagedFile& file : recipe.files) program.sources[file.path] = file;
    for (const std::string& header : headers) {
        const fs::path path = behind_link(recipe, header);
        program.sources[relative_name(header, scratch)] = {
            .path = header, .source = {path.lexically_normal(), as_plain_text(read_file(path))}};
    }
    return program;
}

/// One build in a scratch folder, whose products go into a cache entry.
class Builder {
public:
    Builder(const Recipe& recipe, fs::path entry) : recipe_(recipe), entry_(std::move(entry)) {
        stage(recipe_, scratch_.path());
    }

    /// Returns what went wrong, if anything did.
    std::optional<Finding> build() {
        for (std::size_t file = 0; file < recipe_.files.size(); ++file) {
            if (!recipe_.files[file].compiled) continue;
            if (const Finished compiled = compile(file); !compiled.succeeded())
                return failure(compiled);
        }
        if (const Finished linked = link(); !linked.succeeded()) return failure(linked);

        fs::copy_file(scratch_ / "program", entry_ / "program");
        write_file(entry_ / "compiled_in", scratch_.path().string());
        std::string listing;
        for (const std::string& header : headers_) {
            listing += fmt::format("{} {}\n", sha256(read_file(scratch_ / header)), header);
        }
        write_file(entry_ / "headers", listing);
        return std::nullopt;
    }

private:
    [[nodiscard]] Finished run(Words arguments) const {
        return execute(tool_command(
            std::move(arguments), scratch_.path(),
            {.sandbox = recipe_.sandbox, .readable = entry_, .writable = scratch_.path()}));
    }

    /// A sandbox cannot see the checker's build folder, so its program has a copy.
    [[nodiscard]] fs::path runtime() const {
        fs::path built =
            recipe_.device == Device::sim ? toolchain().sim_runtime : toolchain().gpu_runtime;
        if (recipe_.sandbox == nullptr) return built;
        fs::copy_file(built, entry_ / built.filename());
        return entry_ / built.filename();
    }

    Finished compile(std::size_t file) {
        const std::string& path = recipe_.files[file].path;
        const std::string out = fmt::format("out{}", file);
        fs::create_directory(scratch_ / out);
        const Words nvcc = nvcc_flags(recipe_) + include_flags(recipe_, file) + Words{path};
        std::future<Finished> second;
        if (recipe_.code == DeviceCode::both) {
            // A class keeps every core busy already, and one compiler at a time halves its memory.
            const auto when =
                recipe_.sandbox != nullptr ? std::launch::deferred : std::launch::async;
            second = std::async(when, [&] {
                return run(nvcc + Words{"-G", "--ptx", "-o", out + "/debug"});
            });
        }
        objects_.push_back(out + "/object.o");
        Finished compiled =
            run(nvcc + compile_flags(recipe_) +
                Words{"--keep-dir", out, "-o", objects_.back(), "-MMD", "-MF", out + "/rule"});
        headers_.merge(linked_headers(recipe_, scratch_ / out / "rule"));
        if (!compiled.succeeded()) return compiled;

        const fs::path ptx = scratch_ / out / fs::path(path).filename().replace_extension(".ptx");
        if (!fs::exists(ptx)) return compiled;
        keep_ptx(ptx, fmt::format("{}.ptx", file));
        write_file(entry_ / fmt::format("{}.ptxas", file), compiled.err + compiled.out);
        if (!second.valid()) return compiled;
        compiled = second.get();
        if (compiled.succeeded())
            keep_ptx(scratch_ / out / "debug", fmt::format("{}.debug.ptx", file));
        return compiled;
    }

    /// A toolkit function that the runtime lacks gets a stand-in, which reports the call if it is
    /// ever made.
    [[nodiscard]] Finished link() const {
        const Words command = Words{toolchain().host_compiler, "-o", "program"} + objects_ +
                              runtime_libraries(recipe_.device, runtime()) + link_flags(recipe_);
        Finished linked = run(command);
        const std::set<std::string> lacking = lacking_functions(linked);
        if (lacking.empty()) return linked;
        std::string text = "extern \"C\" void warpschool_lacks(const char*);\n";
        for (const std::string& name : lacking)
            text += fmt::format("extern \"C\" void {0}() {{ warpschool_lacks(\"{0}\"); }}\n", name);
        // No copy of a source has a space in its name.
        const std::string stand_ins = "stand ins.cpp";
        write_file(scratch_ / stand_ins, text);
        return run(Words{command.front(), stand_ins} + Words(command.begin() + 1, command.end()));
    }

    void keep_ptx(const fs::path& ptx, const std::string& name) const {
        write_file(entry_ / name, with_relative_files(read_file(ptx), scratch_.path()));
    }

    [[nodiscard]] Finding failure(const Finished& tool) const {
        return build_failure(tool, describe(recipe_, scratch_.path(), headers_));
    }

    const Recipe& recipe_;
    fs::path entry_;
    TempDir scratch_{fs::canonical(fs::temp_directory_path())};
    Words objects_;
    std::set<std::string> headers_;
};

std::string key_of(const Recipe& recipe) {
    Words parts = Words{entry_layout, toolchain().identity(), std::string(name_of(recipe.device)),
                        std::to_string(static_cast<int>(recipe.code)),
                        std::to_string(recipe.include_dirs.size())} +
                  nvcc_flags(recipe) + compile_flags(recipe) + link_flags(recipe);
    for (const StagedFile& file : recipe.files) {
        parts =
            std::move(parts) + Words{file.path, file.source.text, file.compiled ? "compiled" : ""};
    }
    return cache_key(parts);
}

/// The program in a cache entry, unless a header that it was built from has changed.
std::optional<Program> load(const Recipe& recipe, const fs::path& entry) {
    std::set<std::string> headers;
    const std::string listing = read_file(entry / "headers");
    for (const std::string_view line : lines_of(listing)) {
        const std::string_view header = line.substr(line.find(' ') + 1);
        const fs::path path = behind_link(recipe, header);
        if (!fs::is_regular_file(path) || !line.starts_with(sha256(read_file(path))))
            return std::nullopt;
        headers.emplace(header);
    }
    Program program = describe(recipe, read_file(entry / "compiled_in"), headers);
    program.executable = entry / "program";
    for (std::size_t file = 0; file < recipe.files.size(); ++file) {
        const std::string stem = entry / std::to_string(file);
        if (!fs::exists(stem + ".ptx")) continue;
        program.ptx.push_back(stem + ".ptx");
        program.ptxas_logs.push_back(stem + ".ptxas");
        if (recipe.code == DeviceCode::both) program.unoptimised_ptx.push_back(stem + ".debug.ptx");
    }
    return program;
}

Built build_in_private(const Recipe& recipe) {
    const auto folder = std::make_shared<const TempDir>();
    if (const auto failure = Builder(recipe, folder->path()).build()) return {.failure = *failure};
    Program program = load(recipe, folder->path()).value();
    // A confined linker may not change a file's mode.
    fs::permissions(program.executable, fs::perms::owner_all);
    program.sandbox = recipe.sandbox;
    program.private_folder = folder;
    return {.program = std::move(program)};
}

std::string plain_name(std::string name) {
    const auto awkward = [](unsigned char c) {
        return std::isalnum(c) == 0 && c != '.' && c != '-';
    };
    std::replace_if(name.begin(), name.end(), awkward, '_');
    return name.starts_with('-') ? "_" + name : name;
}

}  // namespace

Recipe recipe_for(const std::vector<fs::path>& sources) {
    Recipe recipe;
    std::set<std::string> taken;
    for (const fs::path& source : sources) {
        std::string text = read_source(source);
        const std::set<fs::path> known{".cu", ".cpp", ".cc", ".cxx", ".c"};
        if (!known.contains(source.extension())) {
            throw Error(fmt::format(
                "{} is not a source file: its name must end in .cu, .cpp or .c.", source.string()));
        }
        std::string path = plain_name(source.filename());
        while (!taken.insert(path).second) path.insert(0, "_");
        recipe.files.push_back({.path = path,
                                .source = {source, std::move(text)},
                                .compiled = true,
                                .home = source.has_parent_path() ? source.parent_path() : "."});
    }
    return recipe;
}

const StagedFile* Program::source_at(const fs::path& path) const {
    const auto found = sources.find(relative_name(path, compiled_in));
    return found == sources.end() ? nullptr : &found->second;
}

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
        if (auto program = load(recipe, *entry)) return {.program = std::move(program)};
        forget_cached(key);
    }
    throw Error("a header changed while the program was being compiled; try again");
}

}  // namespace warpschool::runner
