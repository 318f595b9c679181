#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool::classroom {

/// A CSV file as a spreadsheet saved it, in which cells can be changed and no other byte is.
class Spreadsheet {
public:
    struct Cell {
        /// UTF-8, without quotes or the spaces around it.
        std::string text;
        /// Where it lies, in the file's bytes.
        std::size_t begin = 0, end = 0;
    };
    using Cells = std::vector<Cell>;

    /// Throws Error if the bytes are not text, or a quote is never closed.
    explicit Spreadsheet(std::string bytes);

    [[nodiscard]] const std::vector<Cells>& rows() const { return rows_; }
    /// Empty beyond the end of a row.
    [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;
    [[nodiscard]] char delimiter() const { return delimiter_; }
    /// Whether it was saved as UTF-8 or UTF-16, and so can hold any name.
    [[nodiscard]] bool is_unicode() const { return std::string_view(encoding_).starts_with("UTF"); }

    /// The file's encoding must have each character of `text`.
    void set(std::size_t row, std::size_t column, std::string text);
    [[nodiscard]] std::string bytes() const;

private:
    std::string bytes_;
    const char* encoding_ = "UTF-8";
    char delimiter_ = ',';
    std::vector<Cells> rows_;
    /// By row and column, as they are to be written.
    std::map<std::pair<std::size_t, std::size_t>, std::string> edits_;
};

/// One line of CSV, in which no cell can be taken for a formula.
std::string csv_line(const std::vector<std::string>& cells);
/// The same for a file's first line.
std::string csv_heading_line(const std::vector<std::string>& cells);

}  // namespace warpschool::classroom
