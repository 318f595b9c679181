#include "classroom/submit.hpp"

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "grading/own_headers.hpp"
#include "runner/compile/source_file.hpp"
#include "runner/toolchain.hpp"

namespace warpschool::classroom {
namespace {

/// The same whatever an editor or git has done to its line endings.
std::string line_for(const std::string& path, std::string_view bytes) {
    return fmt::format("{}  {}\n", sha256(as_plain_text(bytes)), path);
}

/// Whether a header is as the course was handed out. Nothing if this copy is the only one.
std::optional<bool> is_unchanged(const fs::path& root, const std::string& path) {
    const std::string line = line_for(path, read_file(root / path));
    if (fs::exists(root / header_list_path))
        return contains(runner::read_source(root / header_list_path), line);
    const fs::path original = runner::toolchain().course_dir / path;
    if (!fs::exists(original) || fs::equivalent(original, root / path)) return std::nullopt;
    return line == line_for(path, read_file(original));
}

}  // namespace

PackedAnswer pack_answer(const course::Exercise& exercise) {
    const std::string text = runner::read_source(exercise.answer());
    if (exercise.is_untouched(text)) return {};
    const auto in_course = [&](const std::string& path) -> std::string {
        return (fs::path("lessons") / exercise.lesson / path).lexically_normal();
    };
    PackedAnswer packed{.files = {{in_course(exercise.file_name()), read_file(exercise.answer())}}};
    const grading::IncludedHeaders headers =
        grading::included_headers(exercise, text, grading::headers_in(exercise.lesson_dir()));
    for (const auto& header : headers.own)
        packed.files[in_course(header.first)] = read_file(exercise.lesson_dir() / header.first);

    const std::set<std::string> provided = grading::provided_headers(exercise);
    for (const std::string& header : headers.from_course) {
        const std::string path = in_course(header);
        if (!path.starts_with("lessons/") || !fs::is_regular_file(exercise.root / path) ||
            is_unchanged(exercise.root, path).value_or(provided.contains(header)))
            continue;
        packed.warnings.push_back(
            fmt::format("{} includes {}, which is not handed in: grading uses the course's copy, "
                        "if it has one. "
                        "Move any work of yours from there to a new header beside {}.",
                        exercise.file_name(), path, exercise.file_name()));
    }
    return packed;
}

std::string header_list(const Files& handout) {
    std::string list;
    for (const auto& [path, contents] : handout) {
        if (path.starts_with("lessons/") && grading::has_header_ending(path))
            list += line_for(path, contents);
    }
    return list;
}

}  // namespace warpschool::classroom
