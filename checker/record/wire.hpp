#pragma once

// How a Setup reaches the child process and a Record comes back. Both ends are the same build, so
// the encoding is never stored and has no version. The child sends each item as it happens, so
// that a crash loses nothing.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "record/record.hpp"
#include "record/setup.hpp"

namespace warpschool::wire {

/// Environment variables that hold the numbers of two inherited descriptors: a file with the
/// encoded Setup, to be read from offset 0, and the pipe for messages.
inline constexpr const char* setup_variable = "WARPSCHOOL_SETUP_FD";
inline constexpr const char* record_variable = "WARPSCHOOL_RECORD_FD";
/// Under `exec`, this names an abstract Unix socket instead. A program that connects reads the
/// Setup's size as 8 bytes and then the Setup, and sends its messages. When it has shut down its
/// side, the other is closed once the findings have been shown.
inline constexpr const char* session_variable = "WARPSCHOOL_SESSION";

/// An executable or a shared library that was built under `exec`, as it lies in memory.
struct Image {
    std::string path;
    /// What was added to the file's addresses, and where its code then is.
    std::uint64_t base = 0, begin = 0, end = 0;
};

std::string encode(const Setup& setup);
/// Throws Error if the bytes are not a Setup.
Setup decode_setup(std::string_view bytes);

/// Each gives one message. An id must be the next in its list or an earlier one, whose item the
/// message then replaces.
std::string message(const Call& call);
std::string message(const Operation& operation);
std::string message(const Allocation& allocation);
std::string message(const Annotation& annotation);
std::string message(const Result& result);
std::string message(const FailureCause& cause);
std::string message(const ClockRead& read);
/// Repeats are folded on arrival, so a message carries only the count since the last.
std::string message(const Finding& finding);
std::string message(const inquiry::Clue& clue);
std::string message(const steps::Recording& recording);
std::string exit_message(const Location& place);

/// Under `exec`, where the checker is not the program's parent.
std::string message(const Image& image);
std::string status_message(int exit_code);

/// Says that the runtime has been loaded. No line of the program runs before it.
std::string started_message();
/// A place where the program was when a signal ended it.
std::string message(const Location& place);
/// The same for a signal handler, which may not allocate: this puts `frames` into the message of a
/// place that has as many.
void set_frames(std::string& place_message, std::span<const std::uint64_t> frames);

/// Builds a Record from messages that arrive in pieces of any size. The sender is not trusted.
class Receiver {
public:
    void receive(std::string_view bytes);
    /// Whether a message was malformed or named an item that does not exist. Such a record has no
    /// trace and no results, so every id in a Record can be used as an index.
    [[nodiscard]] bool damaged() const { return damaged_; }
    [[nodiscard]] bool started() const { return started_; }
    [[nodiscard]] const std::vector<Location>& last_places() const { return last_places_; }
    [[nodiscard]] const std::vector<Image>& images() const { return images_; }
    Record finish();

private:
    void apply(std::string_view message);

    Record record_;
    std::string pending_;
    std::vector<Location> last_places_;
    std::vector<Image> images_;
    bool damaged_ = false, started_ = false;
};

}  // namespace warpschool::wire
