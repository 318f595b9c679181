#pragma once

// A narrow front for CLI11, which is slow to compile, so that only arguments.cpp includes it.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "record/record.hpp"

namespace CLI {
class App;
}

namespace warpschool::cli {

/// The options of the program or of one command. Names are CLI11's: "--json", "-I", or a word for
/// a positional argument.
class Arguments {
public:
    explicit Arguments(CLI::App* app) : app_(app) {}

    Arguments& flag(const char* name, bool& value, const char* help);
    Arguments& text(const char* name, std::string& value, const char* help, bool required = false);
    Arguments& texts(const char* name, std::vector<std::string>& values, const char* help,
                     bool required = false);
    Arguments& number(const char* name, std::uint64_t& value, const char* help);
    /// --device sim or gpu.
    Arguments& device(std::optional<Device>& value, const char* help);
    Arguments& choice(const char* name, std::string& value, const std::vector<std::string>& choices,
                      const char* help);

private:
    CLI::App* app_;
};

class CommandLine {
public:
    CommandLine(const char* description, const std::string& version);
    ~CommandLine();

    /// Options that every command takes.
    Arguments common() { return Arguments(app_.get()); }
    Arguments command(const char* group, const char* name, const char* help,
                      std::function<int()> action);

    /// Runs the command that the words name, or `otherwise` if they name none, and gives its exit
    /// status. Throws Error for words that it cannot use.
    int dispatch(std::vector<std::string> words, const std::function<int()>& otherwise);

private:
    std::unique_ptr<CLI::App> app_;
    std::vector<std::pair<CLI::App*, std::function<int()>>> commands_;
};

}  // namespace warpschool::cli
