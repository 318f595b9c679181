#include "classroom/deadline.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

struct Abbreviation {
    std::string_view name;
    double hours;
};

/// A name that has several meanings is listed with each, the commonest first.
constexpr auto abbreviations = std::to_array<Abbreviation>(
    {{"utc", 0},     {"gmt", 0},   {"z", 0},    {"aoe", -12},  {"hst", -10}, {"akst", -9},
     {"akdt", -8},   {"pst", -8},  {"pdt", -7}, {"mst", -7},   {"mdt", -6},  {"cst", -6},
     {"cst", 8},     {"cdt", -5},  {"est", -5}, {"edt", -4},   {"ast", -4},  {"ast", 3},
     {"adt", -3},    {"brt", -3},  {"wet", 0},  {"west", 1},   {"bst", 1},   {"cet", 1},
     {"cest", 2},    {"mez", 1},   {"mesz", 2}, {"eet", 2},    {"eest", 3},  {"sast", 2},
     {"msk", 3},     {"ist", 5.5}, {"ist", 1},  {"ist", 2},    {"sgt", 8},   {"hkt", 8},
     {"awst", 8},    {"jst", 9},   {"kst", 9},  {"acst", 9.5}, {"aest", 10}, {"aedt", 11},
     {"acdt", 10.5}, {"nzst", 12}, {"nzdt", 13}});

/// "-05:00", "-0500", "-5", or one of those after UTC or GMT.
std::optional<long> numeric_offset(std::string zone) {
    if (zone.starts_with("utc") || zone.starts_with("gmt")) zone = trimmed(zone.substr(3));
    if (zone.size() == 2 || zone.find(':') == 2) zone.insert(1, "0");
    std::tm time{};
    const char* rest = strptime(zone.c_str(), "%z", &time);
    if (rest == nullptr || *rest != '\0') return std::nullopt;
    return time.tm_gmtoff;
}

long offset_on_this_machine(std::time_t clock) {
    std::tm time{};
    gmtime_r(&clock, &time);
    time.tm_isdst = -1;
    return clock - std::mktime(&time);
}

/// The C library knows one zone at a time, and takes a name that it lacks for UTC.
std::optional<long> offset_in_region(const std::string& region, std::time_t clock) {
    const char* folder = std::getenv("TZDIR");
    const fs::path rules = fs::path(folder != nullptr ? folder : "/usr/share/zoneinfo") / region;
    std::error_code unreadable;
    if (region.starts_with('/') || contains(region, ".") || !fs::is_regular_file(rules, unreadable))
        return std::nullopt;
    const char* set = std::getenv("TZ");
    const std::optional<std::string> before = set != nullptr ? std::optional(set) : std::nullopt;
    setenv("TZ", (":" + rules.string()).c_str(), 1);
    const long offset = offset_on_this_machine(clock);
    before ? setenv("TZ", before->c_str(), 1) : unsetenv("TZ");
    tzset();
    return offset;
}

/// Seconds east of UTC. Of an abbreviation's meanings it takes the one nearest to `near`.
std::optional<long> offset_of(const WrittenTime& time, std::optional<long> near = std::nullopt) {
    const std::string zone = lower_case(time.zone);
    std::optional<long> best;
    for (const auto& [name, hours] : abbreviations) {
        const auto offset = static_cast<long>(hours * 3600);
        if (name == zone && (!best || (near && std::abs(offset - *near) < std::abs(*best - *near))))
            best = offset;
    }
    if (!best) best = numeric_offset(zone);
    return best ? best : offset_in_region(time.zone, time.clock);
}

/// Moves `rest` past the first of the formats that fits.
bool take(const char*& rest, std::initializer_list<const char*> formats, std::tm& time) {
    for (const char* format : formats) {
        std::tm tried = time;
        if (const char* end = strptime(rest, format, &tried)) {
            rest = end;
            time = tried;
            return true;
        }
    }
    return false;
}

/// `time` holds what stands for a time of day, or seconds, that are not written. Whatever follows
/// them is the zone.
std::optional<WrittenTime> parse_date_and_time(std::string_view text, std::tm time) {
    const std::string plain = replaced(replaced(trimmed(text), "\u202f", " "), "\u00a0", " ");
    const char* rest = plain.c_str();
    std::tm weekday{};
    take(rest, {"%A,", "%A"}, weekday);
    if (!take(rest, {" %Y-%m-%d", " %d %B %Y", " %B %d, %Y", " %B %d %Y"}, time) ||
        time.tm_year < 70)
        return std::nullopt;
    if (*rest == ',' || *rest == 'T') ++rest;
    take(rest, {" %I:%M:%S %p", " %I:%M %p", " %H:%M:%S", " %H:%M"}, time);
    if (*rest == '.') rest += std::strspn(rest, ".0123456789");
    const int day = time.tm_mday;
    const std::time_t clock = timegm(&time);
    if (time.tm_mday != day) return std::nullopt;  // Such as 30 February.
    return WrittenTime{clock, std::string(trimmed(replaced(rest, "o'clock", "")))};
}

}  // namespace

std::optional<WrittenTime> parse_time(std::string_view text) {
    // A time of day is required, so an hour that is left at 24 fails as a change of day.
    std::optional<WrittenTime> time = parse_date_and_time(text, {.tm_hour = 24});
    if (time && !offset_of(*time)) time->zone.clear();
    return time;
}

Deadline::Deadline(std::string_view text, const Deadline* zone_from) {
    const auto due = parse_date_and_time(text, {.tm_sec = 59, .tm_min = 59, .tm_hour = 23});
    if (!due || due->zone.find_first_of("0123456789:") == 0) {
        throw Error(
            "must look like \"2027-01-14\", \"2027-01-14 23:59 -05:00\" or \"2027-01-14 23:59 "
            "America/New_York\"");
    }
    due_ = *due;
    if (!has_zone() && zone_from != nullptr) due_.zone = zone_from->due_.zone;
    find_offset();
}

Deadline Deadline::later_by(std::time_t seconds) const {
    Deadline later = *this;
    later.due_.clock += seconds;
    later.find_offset();
    return later;
}

void Deadline::find_offset() {
    const auto offset = has_zone() ? offset_of(due_) : offset_on_this_machine(due_.clock);
    if (!offset) {
        throw Error(fmt::format(
            "ends in \"{}\", which is no zone that this machine knows. Write an offset such as "
            "-05:00, or a name such as America/New_York, which needs the package tzdata",
            due_.zone));
    }
    offset_ = *offset;
}

std::time_t Deadline::seconds_until(const WrittenTime& time) const {
    if (time.zone.empty() || (time.local && !has_zone())) return time.clock - due_.clock;
    return time.clock - offset_of(time, offset_).value_or(offset_) - (due_.clock - offset_);
}

std::string Deadline::clock_text() const {
    return text().substr(0, std::strlen("2027-01-14 23:59")) + (has_zone() ? " " : "") + due_.zone;
}

std::string Deadline::text() const {
    std::tm time{};
    std::array<char, 32> clock{};
    std::strftime(clock.data(), clock.size(), "%F %T", gmtime_r(&due_.clock, &time));
    const long minutes = std::abs(offset_) / 60;
    return fmt::format("{} {}{:02}:{:02}", clock.data(), offset_ < 0 ? '-' : '+', minutes / 60,
                       minutes % 60);
}

}  // namespace warpschool::classroom
