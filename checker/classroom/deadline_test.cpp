#include "classroom/deadline.hpp"

#include "classroom/test_class.hpp"

using namespace warpschool;
using namespace classroom;

TEST_CASE_FIXTURE(TestCourse, "`due` is read in each form, and the same in any machine's zone") {
    for (const char* machine : {"EST5", "UTC0", "JST-9"}) {
        setenv("TZ", machine, 1);
        tzset();
        for (const auto& [written, meant] :
             {std::pair{"'2027-01-14 23:59 -05:00'", "2027-01-14 23:59:59 -05:00"},
              {"2027-01-14T23:59:00-05:00", "2027-01-14 23:59:00 -05:00"},
              {"2027-01-15 04:59:30.5Z", "2027-01-15 04:59:30 +00:00"},
              {"'2027-01-14 23:59 EST'", "2027-01-14 23:59:59 -05:00"},
              {"'2027-01-14 11:59 pm UTC+5:30'", "2027-01-14 23:59:59 +05:30"},
              {"'January 14, 2027 12:00 AM AoE'", "2027-01-14 00:00:59 -12:00"},
              {"'2027-01-14 America/New_York'", "2027-01-14 23:59:59 -05:00"},
              {"'2027-07-14 17:00 America/New_York'", "2027-07-14 17:00:59 -04:00"}}) {
            write_file(scratch / "grading.toml", std::string("format = 1\ndue = ") + written);
            CHECK(load_settings(course, scratch / "grading.toml", {}).due->text() == meant);
        }
        write_file(scratch / "grading.toml", "format = 1\ndue = 2027-01-14");
        const Deadline day = *load_settings(course, scratch / "grading.toml", {}).due;
        CHECK(day.seconds_until(*parse_time("Thursday, 14 January 2027, 11:59 PM")) <= 0);
        CHECK(day.seconds_until(*parse_time("Friday, January 15, 2027, 12:00 AM")) > 0);

        const Deadline zoned("2027-01-14 23:59 -05:00");
        for (const char* in_time :
             {"2027-01-14 23:59:59", "2027-01-15 04:59:59 Z", "2027-01-14 22:59 CST"})
            CHECK(zoned.seconds_until(*parse_time(in_time)) <= 0);
        for (const char* late : {"2027-01-15 00:00:00", "2027-01-14 21:00:00 -08:00"})
            CHECK(zoned.seconds_until(*parse_time(late)) > 0);
        CHECK(Deadline("2027-01-14 23:59 +08:00")
                  .seconds_until(*parse_time("2027-01-14 23:00 CST")) <= 0);
    }
}

TEST_CASE("a `due` that could mean another time is refused") {
    for (const char* text :
         {"01/02/2027", "27-01-14", "2027-02-30", "2027-01-14 25:00", "2027-01-14 2359", ""})
        CHECK_THROWS_WITH(Deadline{text}, doctest::Contains("must look like"));
    for (const char* text : {"2027-01-14 23:59 Mars/Olympus", "2027-01-14 23:59 America"})
        CHECK_THROWS_WITH(Deadline{text}, doctest::Contains("no zone that this machine knows"));
    CHECK(!parse_time("2027-01-14"));
}
