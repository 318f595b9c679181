#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"

namespace warpschool::course {

/// A table of a TOML file. A missing key or a value of the wrong type throws an Error that names
/// the file, the line and the key.
class Table {
public:
    /// Also checks that the file's `format` is one that this version reads.
    static Table load(const fs::path& path);

    [[nodiscard]] bool has(std::string_view key) const;
    [[nodiscard]] std::vector<std::string> keys() const;
    /// Refuses any other key, which is probably a typo.
    void allow_only(const std::vector<std::string>& allowed) const;

    [[nodiscard]] std::string text(std::string_view key) const;
    [[nodiscard]] std::string text_or(std::string_view key, const std::string& otherwise) const;
    /// Text, or a whole number, a date or a time that was written without quotes.
    [[nodiscard]] std::string text_or_bare(std::string_view key) const;
    [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t least,
                                       std::int64_t most) const;
    /// False if the key is absent.
    [[nodiscard]] bool is_true(std::string_view key) const;
    /// Whole or not.
    [[nodiscard]] double number(std::string_view key, double least, double most) const;
    [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
    /// A list of texts and whole numbers.
    [[nodiscard]] std::vector<std::string> texts_or_bare(std::string_view key) const;
    [[nodiscard]] Table table(std::string_view key) const;
    /// Empty if the key is absent.
    [[nodiscard]] std::vector<Table> tables(std::string_view key) const;

    /// For a value of the right type that is wrong all the same.
    [[nodiscard]] Error error(std::string_view key, std::string_view problem) const;

private:
    struct Node;
    explicit Table(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

    std::shared_ptr<const Node> node_;
};

/// In quotes, as TOML reads it back.
std::string toml_string(const std::string& text);

}  // namespace warpschool::course
