#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace warpschool::classroom {

/// A time as a person or a course system wrote it.
struct WrittenTime {
    /// What the clock showed, counted as if it were in UTC.
    std::time_t clock = 0;
    /// "-05:00", "EST" or "America/New_York". Empty if none was written.
    std::string zone;
    /// Whether the clock is the class's own, as on a receipt, and not a distant server's.
    bool local = false;
};

/// Reads "2027-01-14 16:42:07 -05:00" or "Thursday, 14 January 2027, 4:42 PM EST". A zone that is
/// not known is left out.
std::optional<WrittenTime> parse_time(std::string_view text);

/// The settings' `due`. It gives the same answers in any machine's zone, unless it has no zone of
/// its own and is set against a distant server's clock.
class Deadline {
public:
    /// A date means the end of that day, and a time without seconds the end of that minute. Throws
    /// Error with the end of a sentence that starts with the key.
    explicit Deadline(std::string_view text, const Deadline* zone_from = nullptr);

    /// Negative for a time before it. One with no zone is taken to be in the deadline's.
    [[nodiscard]] std::time_t seconds_until(const WrittenTime& time) const;
    [[nodiscard]] bool is_before(const Deadline& other) const {
        return due_.clock - offset_ < other.due_.clock - other.offset_;
    }
    /// By its own clock, so that a day later is the same time of day.
    [[nodiscard]] Deadline later_by(std::time_t seconds) const;
    [[nodiscard]] const std::string& zone() const { return due_.zone; }
    [[nodiscard]] bool has_zone() const { return !due_.zone.empty(); }
    /// "2027-01-14 23:59:59 -05:00", in this machine's zone if it has none.
    [[nodiscard]] std::string text() const;
    /// "2027-01-14 23:59", with the zone as it was written.
    [[nodiscard]] std::string clock_text() const;

private:
    void find_offset();

    WrittenTime due_;
    /// Seconds east of UTC.
    long offset_ = 0;
};

/// One student's later deadline.
struct Extension {
    Deadline due;
    std::string reason;
};

}  // namespace warpschool::classroom
