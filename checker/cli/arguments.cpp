#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpschool::cli {

Arguments& Arguments::flag(const char* name, bool& value, const char* help) {
    app_->add_flag(name, value, std::string(help));
    return *this;
}

Arguments& Arguments::text(const char* name, std::string& value, const char* help, bool required) {
    app_->add_option(name, value, help)->required(required);
    return *this;
}

Arguments& Arguments::texts(const char* name, std::vector<std::string>& values, const char* help,
                            bool required) {
    // `-I dir file.cu` must leave the file alone.
    app_->add_option(name, values, help)->required(required)->allow_extra_args(name[0] != '-');
    return *this;
}

Arguments& Arguments::number(const char* name, std::uint64_t& value, const char* help) {
    app_->add_option(name, value, help);
    return *this;
}

Arguments& Arguments::choice(const char* name, std::string& value,
                             const std::vector<std::string>& choices, const char* help) {
    app_->add_option(name, value, help)->check(CLI::IsMember(choices));
    return *this;
}

Arguments& Arguments::device(std::optional<Device>& value, const char* help) {
    const auto take = [&value](const std::string& name) {
        value = name == name_of(Device::gpu) ? Device::gpu : Device::sim;
    };
    app_->add_option_function<std::string>("--device", take, help)
        ->check(CLI::IsMember({"sim", "gpu"}));
    return *this;
}

CommandLine::CommandLine(const char* description, const std::string& version)
    : app_(std::make_unique<CLI::App>(description, "warpschool")) {
    app_->set_version_flag("--version", version);
    app_->require_subcommand(0, 1);
    app_->fallthrough();
}

CommandLine::~CommandLine() = default;

Arguments CommandLine::command(const char* group, const char* name, const char* help,
                               std::function<int()> action) {
    commands_.emplace_back(app_->add_subcommand(name, help)->group(group), std::move(action));
    return Arguments(commands_.back().first);
}

int CommandLine::dispatch(std::vector<std::string> words, const std::function<int()>& otherwise) {
    if (!words.empty() && words.front() == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    }
    std::vector<std::string> names;
    names.reserve(commands_.size());
    for (const auto& command : commands_) names.push_back(command.first->get_name());
    if (!words.empty() && !words.front().starts_with('-') &&
        std::count(names.begin(), names.end(), words.front()) == 0) {
        const std::string meant = closest(words.front(), names);
        throw Error(fmt::format(
            "there is no command `{}`. {}", words.front(),
            meant.empty() ? "--help lists them." : fmt::format("Did you mean `{}`?", meant)));
    }

    try {
        std::reverse(words.begin(), words.end());
        app_->parse(words);
    } catch (const CLI::Success& request) {
        return app_->exit(request);
    } catch (const CLI::ParseError& error) {
        throw Error(fmt::format("{} (see --help)", error.what()));
    }
    for (const auto& [command, action] : commands_) {
        if (command->parsed()) return action();
    }
    return otherwise();
}

}  // namespace warpschool::cli
