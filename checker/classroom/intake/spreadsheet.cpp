#include "classroom/intake/spreadsheet.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

using Rows = std::vector<Spreadsheet::Cells>;

/// A file's text, and the byte at which each code unit of it starts, and then its end.
struct PlacedText {
    std::u16string text;
    std::vector<std::int32_t> offsets;
};

PlacedText decoded(std::string_view bytes, const char* encoding) {
    PlacedText placed{std::u16string(bytes.size() + 1, 0),
                      std::vector<std::int32_t>(bytes.size() + 1)};
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
    char16_t* end = placed.text.data();
    const char* source = bytes.data();
    ucnv_toUnicode(converter.getAlias(), &end, end + placed.text.size(), &source,
                   source + bytes.size(), placed.offsets.data(), 1, &status);
    placed.text.resize(end - placed.text.data());
    placed.offsets[placed.text.size()] = static_cast<std::int32_t>(bytes.size());
    return placed;
}

std::string encoded(const std::string& text, const char* encoding) {
    std::string bytes(2 * text.size(), 0);
    bytes.resize(icu::UnicodeString::fromUTF8(text).extract(0, static_cast<int>(text.size()),
                                                            bytes.data(), bytes.size(), encoding));
    return bytes;
}

std::string trimmed_utf8(std::u16string_view text) {
    std::string utf8;
    icu::UnicodeString(text.data(), static_cast<int>(text.size())).toUTF8String(utf8);
    return std::string(
        trimmed(replaced(replaced(replaced(utf8, "\r\n", "\n"), "\r", "\n"), "\u00a0", " ")));
}

/// Where each cell lies in the text. A quote that is never closed runs to the end.
Rows cut_into_cells(std::u16string_view text, char16_t delimiter) {
    Rows rows(1);
    const std::u16string stops{delimiter, '\r', '\n'};
    for (std::size_t at = text.starts_with(u'\ufeff') ? 1 : 0; at <= text.size(); ++at) {
        const std::size_t begin = at;
        at = std::min(text.find_first_not_of(' ', at), text.size());
        while (at < text.size() && text[at] == '"')
            at = std::min(text.find('"', at + 1), text.size() - 1) + 1;
        at = std::min(text.find_first_of(stops, at), text.size());
        rows.back().push_back({.begin = begin, .end = at});
        if (text.substr(at).starts_with(u"\r\n")) ++at;
        if (at < text.size() && text[at] != delimiter) rows.emplace_back();
    }
    return rows;
}

/// The right delimiter gives many rows the same, large number of cells.
std::size_t regularity(const Rows& rows) {
    std::map<std::size_t, std::size_t> cuts_by_width;
    std::size_t best = 0;
    for (const Spreadsheet::Cells& row : rows)
        best = std::max(best, cuts_by_width[row.size()] += row.size() - 1);
    return best;
}

}  // namespace

Spreadsheet::Spreadsheet(std::string bytes) : bytes_(std::move(bytes)) {
    if (bytes_.starts_with("PK\3\4") || bytes_.starts_with("\xd0\xcf"))
        throw Error("it is a workbook. Save it as CSV.");
    encoding_ = encoding_of(bytes_);
    const auto [text, offsets] = decoded(bytes_, encoding_);
    for (const char delimiter : {',', ';', '\t', '|'}) {
        Rows rows = cut_into_cells(text, delimiter);
        if (!rows_.empty() && regularity(rows) <= regularity(rows_)) continue;
        rows_ = std::move(rows);
        delimiter_ = delimiter;
    }
    for (Cells& row : rows_) {
        for (Cell& cell : row) {
            cell = {
                trimmed_utf8(std::u16string_view(text).substr(cell.begin, cell.end - cell.begin)),
                static_cast<std::size_t>(offsets[cell.begin]),
                static_cast<std::size_t>(offsets[cell.end])};
            if (!cell.text.starts_with('"')) continue;
            if (cell.text.size() == 1 || !cell.text.ends_with('"')) {
                throw Error(fmt::format("a quote in row {} is not closed at the end of its cell.",
                                        &row - rows_.data() + 1));
            }
            cell.text = trimmed(replaced(cell.text.substr(1, cell.text.size() - 2), "\"\"", "\""));
        }
    }
}

std::string Spreadsheet::text(std::size_t row, std::size_t column) const {
    return column < rows_[row].size() ? rows_[row][column].text : "";
}

void Spreadsheet::set(std::size_t row, std::size_t column, std::string text) {
    if (text.find_first_of(std::string{delimiter_, '"', '\n'}) != std::string::npos)
        text = '"' + replaced(text, "\"", "\"\"") + '"';
    edits_[{row, column}] = std::move(text);
}

std::string Spreadsheet::bytes() const {
    std::string result;
    std::size_t copied = 0;
    std::pair<std::size_t, std::size_t> last{rows_.size(), 0};
    for (const auto& [place, text] : edits_) {
        const auto [row, column] = place;
        const Cells& cells = rows_[row];
        // A spreadsheet may leave the empty cells off the end of a row.
        const bool is_there = column < cells.size();
        const std::size_t after = std::max(cells.size() - 1, last.first == row ? last.second : 0);
        result.append(bytes_, copied, (is_there ? cells[column].begin : cells.back().end) - copied);
        result += encoded(std::string(is_there ? 0 : column - after, delimiter_) + text, encoding_);
        copied = (is_there ? cells[column] : cells.back()).end;
        last = place;
    }
    return result.append(bytes_, copied);
}

std::string csv_heading_line(const std::vector<std::string>& cells) {
    // Without the byte-order mark, Excel garbles every accent.
    return "\xef\xbb\xbf" + csv_line(cells);
}

std::string csv_line(const std::vector<std::string>& cells) {
    std::vector<std::string> written;
    for (const std::string& cell : cells) {
        std::string text = printable(cell);
        if (trimmed(text).find_first_of("=+-@") == 0) text.insert(0, "'");
        if (text.find_first_of(",;\"\t\n") != std::string::npos)
            text = '"' + replaced(text, "\"", "\"\"") + '"';
        written.push_back(std::move(text));
    }
    return joined(written, ",") + "\r\n";
}

}  // namespace warpschool::classroom
