#include "runner/compile/user_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/compile/argv.hpp"

namespace warpschool::runner {
namespace {

/// Those that apply_flags reads by name.
constexpr std::string_view read_apart = "-I -isystem -include -D -G -rdc -std";
/// The build decides these itself, and the program does the same either way.
constexpr std::string_view overruled = "-g -lineinfo -ccbin -pg -dlto -lto -gen-opt-lto -dopt";

/// A list of folders, unless the commas are part of one's name.
void add_folders(std::vector<fs::path>& folders, const std::string& value) {
    if (std::error_code absent; fs::is_directory(value, absent)) {
        folders.emplace_back(value);
    } else {
        for (const std::string_view folder : split(value, ',')) folders.emplace_back(folder);
    }
}

/// `A=1,B=2` is two definitions, as for nvcc. In `SHAPE=4,4` the comma is part of the value.
void add_defines(std::vector<std::string>& defines, const std::string& value) {
    const std::size_t first = defines.size();
    for (const std::string_view item : split(value, ',')) {
        if (defines.size() == first) {
            defines.emplace_back(item);
            continue;
        }
        std::string& last = defines.back();
        const bool is_escaped = last.ends_with('\\');
        const bool is_in_brackets = std::ranges::count(last, '(') > std::ranges::count(last, ')');
        if (is_escaped) last.pop_back();
        if (is_escaped || is_in_brackets || (contains(last, "=") && !contains(item, "="))) {
            last.append(",").append(item);
        } else {
            defines.emplace_back(item);
        }
    }
}

}  // namespace

void apply_flags(const NvccLine& line, Recipe& recipe) {
    using Role = NvccOption::Role;
    for (const NvccOption& option : line.options) {
        if (option.name == "-I") add_folders(recipe.include_dirs, option.value);
        if (option.name == "-L") add_folders(recipe.library_dirs, option.value);
        if (option.name == "-D") add_defines(recipe.defines, option.value);
        if (option.role == Role::query || option.name == "-shared" ||
            (option.role == Role::phase && !is_among(option.name, "-link -run"))) {
            throw Error(fmt::format(
                "with {0}, nvcc makes no program to run. For one step of a build, use `warpschool "
                "exec nvcc {0} ...`",
                option.name));
        }
        if (option.role == Role::unknown)
            throw Error(fmt::format("nvcc has no option {}", option.name));
        if (option.role != Role::compiling || is_among(option.name, read_apart) ||
            is_among(option.name, overruled)) {
            continue;
        }
        if (option.name == "-O" && recipe.device == Device::sim) continue;
        for (const std::string& word : option.words()) recipe.flags.push_back(word);
    }
    for (const std::string& folder : line.items("-isystem"))
        recipe.include_dirs.emplace_back(folder);
    for (const fs::path header : line.items("-include")) {
        const bool is_users = fs::is_regular_file(header);
        if (is_users) recipe.include_dirs.push_back(fs::path(".") / header.parent_path());
        recipe.flags.insert(recipe.flags.end(),
                            {"-include", is_users ? header.filename() : header});
    }
    if (line.has("-std")) recipe.standard = line.value("-std");
    if (line.has("-G")) recipe.code = DeviceCode::unoptimised;
    recipe.links_device_code |= line.is_relocatable();
    recipe.openmp |= std::ranges::count(line.items("-Xcompiler"), "-fopenmp") != 0;
    recipe.libraries = line.items("-l");
    const auto is_cublas = [](const fs::path& file) {
        return file.filename().string().starts_with("libcublas");
    };
    if (std::ranges::any_of(recipe.prebuilt, is_cublas) ||
        std::ranges::any_of(recipe.shared_libraries, is_cublas))
        recipe.libraries.emplace_back("cublas");
    std::erase_if(recipe.prebuilt, is_toolkit_library_file);
    if (recipe.device == Device::sim)
        std::erase_if(recipe.shared_libraries, is_toolkit_library_file);
    recipe.linker_options = line.items("-Xlinker");
}

std::vector<fs::path> files_linked_by(const Recipe& recipe) {
    std::vector<fs::path> files = recipe.prebuilt;
    files.insert(files.end(), recipe.shared_libraries.begin(), recipe.shared_libraries.end());
    for (const std::string& name : recipe.libraries) {
        for (const fs::path& folder : recipe.library_dirs) {
            for (const char* extension : {".so", ".a"}) {
                const fs::path file = folder / fmt::format("lib{}{}", name, extension);
                if (!is_toolkit_library(name) && fs::is_regular_file(file)) files.push_back(file);
            }
        }
    }
    return files;
}

bool asks_for_resources(const NvccLine& line) {
    return line.has("-res-usage") || std::ranges::any_of(line.items("-Xptxas"), [](auto& option) {
               return is_among(option, "-v --verbose");
           });
}

std::string resource_lines(std::string_view output, bool wanted) {
    std::string kept;
    for (const std::string_view line : lines_of(output)) {
        const bool is_report =
            line.starts_with("ptxas info") || contains(line, " bytes stack frame, ");
        if (is_report == wanted) kept.append(line).push_back('\n');
    }
    return kept;
}

bool is_toolkit_library_file(const fs::path& path) {
    const std::string name = path.filename();
    const std::size_t dot = name.find('.');
    if (!name.starts_with("lib") || dot == std::string::npos) return false;
    const std::string_view extension = split(name, '.')[1];
    return is_among(extension, "a so") && is_toolkit_library(name.substr(3, dot - 3));
}

bool is_toolkit_library(std::string_view name) {
    if (name.ends_with("_static")) name.remove_suffix(std::string_view("_static").size());
    return is_among(
        name,
        "cuda cudart cudadevrt culibos cublas cublasLt cudnn cufft cufftw cufile cupti "
        "curand cusolver cusparse nccl nvJitLink nvjpeg nvidia-ml nvrtc nvToolsExt "
        "nvtx3interop nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps");
}

}  // namespace warpschool::runner
