#include "classroom/zip.hpp"

#include <sys/stat.h>

#include <cstdint>

#include "base/error.hpp"

namespace warpschool::classroom {
namespace {

std::string little_endian(std::uint64_t value, int bytes) {
    if (bytes < 8 && value >> (8 * bytes) != 0) throw Error("there is too much for one zip file");
    std::string text;
    for (; bytes > 0; --bytes, value >>= 8) text += static_cast<char>(value & 0xff);
    return text;
}

std::uint32_t crc32_of(const std::string& bytes) {
    std::uint32_t crc = ~0U;
    for (const unsigned char byte : bytes) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xedb88320 : 0);
    }
    return ~crc;
}

/// The fields that a file's own header and its line in the directory share.
std::string description(const std::string& path, const std::string& contents) {
    constexpr int version_needed = 20, names_are_utf8 = 1 << 11, stored = 0;
    constexpr int midnight = 0, first_of_january_1980 = 1 << 5 | 1, extra_bytes = 0;
    std::string text;
    for (const int field :
         {version_needed, names_are_utf8, stored, midnight, first_of_january_1980})
        text += little_endian(field, 2);
    const std::string size = little_endian(contents.size(), 4);
    return text + little_endian(crc32_of(contents), 4) + size + size +
           little_endian(path.size(), 2) + little_endian(extra_bytes, 2);
}

}  // namespace

std::string ZipWriter::entry(const std::string& path, const std::string& contents) {
    constexpr int made_on_unix = 3 << 8 | 20;
    const std::string shared = description(path, contents);
    const std::uint64_t mode = S_IFREG | (contents.starts_with("#!") ? 0755 : 0644);
    directory_ += "PK\1\2" + little_endian(made_on_unix, 2) + shared + little_endian(0, 6) +
                  little_endian(mode << 16, 4) + little_endian(written_, 4) + path;
    std::string bytes = "PK\3\4" + shared + path + contents;
    written_ += bytes.size();
    ++count_;
    return bytes;
}

std::string ZipWriter::ending() const {
    const std::string count = little_endian(count_, 2);
    return directory_ + "PK\5\6" + little_endian(0, 4) + count + count +
           little_endian(directory_.size(), 4) + little_endian(written_, 4) + little_endian(0, 2);
}

std::string zipped(const Files& files) {
    ZipWriter zip;
    std::string bytes;
    for (const auto& [path, contents] : files) bytes += zip.entry(path, contents);
    return bytes + zip.ending();
}

}  // namespace warpschool::classroom
