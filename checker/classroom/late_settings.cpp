#include "classroom/late_settings.hpp"

#include <cmath>

#include "base/text.hpp"

namespace warpschool::classroom {
namespace {

constexpr std::time_t seconds_an_hour = 3600, seconds_a_day = 24 * seconds_an_hour;

}  // namespace

Deadline deadline_in(const course::Table& table, std::string_view key, const Deadline* like) {
    const std::string text = table.text_or_bare(key);
    try {
        return Deadline(text, like);
    } catch (const Error& error) {
        throw table.error(key, error.what());
    }
}

LatePolicy late_policy_in(const course::Table& table) {
    table.allow_only(
        {"percent_per_day", "percent_per_hour", "grace_minutes", "most_percent", "of"});
    const bool hourly = table.has("percent_per_hour");
    if (hourly && table.has("percent_per_day"))
        throw table.error("percent_per_hour", "cannot stand beside `percent_per_day`; keep one");
    LatePolicy policy{
        .percent = table.number(hourly ? "percent_per_hour" : "percent_per_day", 0, 100),
        .period = hourly ? "hour" : "day",
        .period_seconds = hourly ? seconds_an_hour : seconds_a_day};
    if (table.has("grace_minutes"))
        policy.grace_seconds = std::lround(60 * table.number("grace_minutes", 0, 100'000));
    if (table.has("most_percent")) policy.most_percent = table.number("most_percent", 0, 100);
    const std::string of = lower_case(table.text_or("of", "maximum"));
    if (of != "maximum" && of != "mark") throw table.error("of", R"(must be "maximum" or "mark")");
    policy.of_mark = of == "mark";
    return policy;
}

Extension extension_in(const course::Table& entry, const Deadline& due) {
    entry.allow_only({"student", "due", "days", "reason"});
    if (entry.has("due") == entry.has("days")) {
        throw entry.error("due", entry.has("due") ? "cannot stand beside `days`; keep one"
                                                  : "so is `days`; an extension needs one of them");
    }
    Extension extension{
        entry.has("due") ? deadline_in(entry, "due", &due)
                         : due.later_by(std::lround(seconds_a_day * entry.number("days", 0, 1000))),
        std::string(trimmed(entry.text_or("reason", "")))};
    if (extension.due.is_before(due)) throw entry.error("due", "is before the class's `due`");
    return extension;
}

WrittenTime time_handed_in(const course::Table& entry) {
    entry.allow_only({"student", "at"});
    const std::optional<WrittenTime> time = parse_time(entry.text_or_bare("at"));
    if (!time) throw entry.error("at", R"(must have a date and a time, as in "2027-01-15 09:12")");
    deadline_in(entry, "at");  // For its complaint about a zone that is not known.
    return *time;
}

}  // namespace warpschool::classroom
