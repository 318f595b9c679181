#include "book/proofread.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <optional>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "book/page.hpp"
#include "runner/compile/build.hpp"
#include "testing/product.hpp"

namespace warpschool::book {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view any_lines = "...";

/// What follows `prefix` in a source comment, if it starts so.
std::optional<std::string> after(std::string_view prefix, const std::string& source) {
    if (!source.starts_with(prefix)) return std::nullopt;
    return source.substr(prefix.size());
}

/// Without spaces at the ends of lines, or blank lines at either end, which a reader cannot see.
Lines visible_lines(std::string_view text) {
    Lines lines;
    for (const std::string_view line : lines_of(text)) {
        if (lines.empty() && trimmed(line).empty()) continue;
        lines.emplace_back(line.substr(0, line.find_last_not_of(' ') + 1));
    }
    while (!lines.empty() && lines.back().empty()) lines.pop_back();
    return lines;
}

bool same_code(std::string_view one, std::string_view other) {
    return trimmed(one) == trimmed(other);
}

bool same_but_for_numbers(std::string_view one, std::string_view other) {
    const auto words = [](std::string_view line) {
        std::string kept(trimmed(line));
        std::erase_if(kept, [](unsigned char c) { return std::isdigit(c) != 0; });
        return kept;
    };
    return words(one) == words(other);
}

/// Whether `shown` is all of `printed`, where a line of `any_lines` stands for any.
bool abridges(std::span<const std::string> shown, std::span<const std::string> printed) {
    const auto gap = std::ranges::find(shown, any_lines, trimmed);
    if (gap == shown.end()) return std::ranges::equal(shown, printed);
    const auto head = static_cast<std::size_t>(gap - shown.begin());
    if (head > printed.size() || !std::equal(shown.begin(), gap, printed.begin())) return false;
    for (std::size_t resumed = head; resumed <= printed.size(); ++resumed) {
        if (abridges(shown.subspan(head + 1), printed.subspan(resumed))) return true;
    }
    return false;
}

Lines words_of(std::string_view command) {
    Lines words;
    for (const std::string_view word : split(command, ' ')) {
        if (!word.empty()) words.emplace_back(word);
    }
    return words;
}

/// `flags` may have -I and a folder, -lcublas and -arch=sm_90.
runner::Built compiled(const fs::path& file, const fs::path& folder = {}, const Lines& flags = {}) {
    runner::Recipe recipe = runner::recipe_for({file});
    for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
        if (*flag == "-I" && flag + 1 != flags.end()) {
            recipe.include_dirs.push_back(folder / *++flag);
        } else if (*flag == "-lcublas") {
            recipe.libraries.emplace_back("cublas");
        } else if (*flag == "-arch=sm_90") {
            recipe.target = runner::Target{90};
        } else {
            throw Error(
                "\"recorded from\" takes a file, and perhaps -I and a folder, -lcublas or "
                "-arch=sm_90.");
        }
    }
    runner::Built built = runner::build(recipe);
    if (!built.program && built.failure.kind == FindingKind::compile_error) {
        throw Error(file.filename().string() + " does not compile:\n" + built.failure.message);
    }
    return built;
}

/// A profile is set beside the last one of the same file, so each starts with an empty cache.
runner::Finished run_afresh(const Lines& arguments, const fs::path& folder) {
    const TempDir cache;
    runner::Command command = testing::product_command(arguments, folder);
    if (arguments.at(0) == "profile")
        command.environment.push_back("WARPSCHOOL_CACHE=" + (cache / "cache").string());
    return runner::execute(command);
}

/// The first drawing of this class in a page, as a file of its own. Empty if there is none.
std::string drawing_in(const std::string& page, const std::string& name) {
    const std::size_t start = page.find(fmt::format("<svg class=\"{}\"", name));
    if (start == std::string::npos) return {};
    const std::size_t attributes = page.find(' ', start), styles = page.find("<style>");
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\"{}{}svg {{ background: var(--paper); "
        "font-family: system-ui, sans-serif; }}</style></svg>\n",
        page.substr(attributes, page.find("</svg>", start) - attributes),
        page.substr(styles, page.rfind("</style>", start) - styles));
}

bool is_ladder(const Block& block) {
    return block.source.starts_with("ladder of ");
}

class Proofreader {
public:
    Proofreader(const fs::path& path, Stale stale)
        : path_(path),
          folder_(path.parent_path()),
          stale_(stale),
          text_(read_file(path)),
          page_(parse_page(text_)) {}

    Lines faults(Part part) {
        // From the end, so that a block which is rewritten moves none of those still to come.
        std::for_each(page_.blocks.rbegin(), page_.blocks.rend(), [&](const Block& block) {
            if (is_ladder(block) != (part == Part::ladders) ||
                (part == Part::manual && block.source.empty()))
                return;
            noting_fault_at(block.fence_line, [&] { check_block(block); });
        });
        std::ranges::reverse(faults_);
        if (part == Part::ladders) return faults_;
        for (const Link& link : page_.links)
            noting_fault_at(link.line, [&] { check_link(link, part); });
        return faults_;
    }

private:
    void noting_fault_at(std::size_t line, const std::function<void()>& check) {
        try {
            check();
        } catch (const Error& error) {
            faults_.push_back(fmt::format("{}:{}: {}", path_.string(), line, error.what()));
        }
    }

    void check_block(const Block& block) {
        if (!block.closed) throw Error("This block is never closed.");
        if (const auto file = after("from ", block.source)) {
            check_excerpt(block, folder_ / *file);
        } else if (const auto command = after("output of ", block.source)) {
            const auto ran = run_afresh(words_of(*command), folder_);
            check_output(block, visible_lines(ran.out + ran.err));
        } else if (const auto program = after("recorded from ", block.source)) {
            check_recorded(block, words_of(*program));
        } else if (const auto exercise = after("ladder of ", block.source)) {
            check_ladder(block, *exercise);
        } else if (const auto measured = after("ptxas on ", block.source)) {
            check_ptxas(block, folder_ / *measured);
        } else if (block.language != "sh" &&
                   (block.language != "text" || block.source != "diagram")) {
            throw Error("This block has no source comment that docs/writing-exercises.md lists.");
        }
    }

    /// Whether the page shows what a command says of the file, which may well be a compile error.
    [[nodiscard]] bool shows_run_of(const fs::path& file) const {
        return std::ranges::any_of(page_.blocks, [&](const Block& block) {
            return std::ranges::any_of(
                words_of(after("output of ", block.source).value_or("")),
                [&](const std::string& word) { return folder_ / word == file; });
        });
    }

    void check_excerpt(const Block& block, const fs::path& file) const {
        // A learner edits the skeleton, so go by its untouched copy, which `verify` compiles.
        const fs::path untouched = file.parent_path() / "checks" / (file.stem() += ".skeleton");
        const bool is_skeleton = fs::exists(untouched);
        const Lines code = visible_lines(read_file(is_skeleton ? untouched : file));
        if (block.lines.empty() || std::ranges::search(code, block.lines, same_code).empty()) {
            throw Error("These are not consecutive lines of " + file.filename().string() + ".");
        }
        if (file.extension() == ".cu" && !is_skeleton && !shows_run_of(file)) compiled(file);
    }

    void check_output(const Block& block, const Lines& printed) {
        if (!abridges(visible_lines(joined(block.lines, "\n")), printed)) renew(block, printed);
    }

    void check_recorded(const Block& block, const Lines& words) {
        fs::path source = folder_ / words.at(0);
        compiled(source, folder_, Lines(words.begin() + 1, words.end()));
        check_output(block, visible_lines(read_file(source.replace_extension(".recorded"))));
    }

    void check_ladder(const Block& block, const std::string& exercise) {
        const std::string out = run_afresh({"verify", exercise}, folder_).out;
        const std::size_t start = out.find("    modelled    measured");
        if (start == std::string::npos) throw Error("`verify` gives no ladder:\n" + out);
        Lines table = visible_lines(std::string_view(out).substr(start));
        table.erase(
            std::ranges::find_if(table.begin() + 2, table.end(),
                                 [](const std::string& row) { return !contains(row, " us "); }),
            table.end());
        check_output(block, table);
    }

    void check_ptxas(const Block& block, const fs::path& file) {
        const runner::Built built = compiled(file);
        if (!built.program) throw Error(built.failure.message);
        if (built.program->ptxas_logs.empty()) throw Error("That file has no device code.");
        const Lines printed = visible_lines(read_file(built.program->ptxas_logs.at(0)));
        const bool all_printed = std::ranges::all_of(block.lines, [&](const std::string& shown) {
            return trimmed(shown) == any_lines ||
                   std::ranges::any_of(printed, [&](const std::string& line) {
                       return same_but_for_numbers(shown, line);
                   });
        });
        if (block.lines.empty() || !all_printed) renew(block, printed);
    }

    void renew(const Block& block, const Lines& printed) {
        if (stale_ == Stale::report) {
            throw Error("This is no longer the text of \"" + block.source + "\", which is now:\n" +
                        joined(printed, "\n"));
        }
        text_ = with_block(text_, block, printed);
        write_file(path_, text_);
    }

    void check_link(const Link& link, Part part) const {
        if (contains(link.target, "://")) return;
        if (link.target.empty()) throw Error("This link leads nowhere.");
        const auto parts = split(link.target, '#');
        const fs::path file = link.target.starts_with('#') ? path_ : folder_ / parts.at(0);
        if (link.is_image && part != Part::manual) check_figure(link, file);
        if (!fs::exists(file)) throw Error("The link to " + link.target + " leads nowhere.");
        if (parts.size() < 2 || file.extension() != ".md") return;
        if (std::ranges::count(parse_page(read_file(file)).anchors, parts[1]) == 0) {
            throw Error("The link to " + link.target + " names no heading there.");
        }
    }

    void check_figure(const Link& link, const fs::path& file) const {
        const auto command = after("figure of ", link.source);
        if (!command) throw Error("This image has no \"figure of\" comment.");
        const TempDir scratch;
        const bool profiles = command->starts_with("profile ");
        const fs::path drawn = scratch / (profiles ? "page.html" : "figure.svg");
        Lines arguments = words_of(*command);
        arguments.insert(std::ranges::find(arguments, "--"),
                         {profiles ? "--html" : "--timeline-file", drawn.string()});
        const auto ran = run_afresh(arguments, folder_);
        std::string figure = fs::exists(drawn) ? read_file(drawn) : "";
        if (profiles) figure = drawing_in(figure, file.stem());
        if (figure.empty()) throw Error("\"" + *command + "\" drew nothing:\n" + ran.err);

        if (fs::exists(file) && read_file(file) == figure) return;
        if (stale_ == Stale::report) {
            throw Error(link.target + " is not what \"" + *command + "\" now draws.");
        }
        write_file(file, figure);
    }

    fs::path path_, folder_;
    Stale stale_;
    std::string text_;
    MarkdownPage page_;
    Lines faults_;
};

}  // namespace

std::vector<std::string> proofread(const fs::path& page, Stale stale, Part part) {
    return Proofreader(page, stale).faults(part);
}

bool has_ladders(const fs::path& page) {
    return std::ranges::any_of(parse_page(read_file(page)).blocks, is_ladder);
}

}  // namespace warpschool::book
