// The checker has threads, so between fork and exec nothing here allocates or takes a lock.
#include "runner/warden.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "runner/sandbox.hpp"
#include "runner/usage.hpp"

namespace warpschool::runner {
namespace {

constexpr int could_not_start = 126;

std::vector<std::string> environment_of(const Command& command) {
    std::vector<std::string> all = command.environment;
    for (char** entry = environ; command.inherits_environment && *entry != nullptr; ++entry) {
        const std::string_view inherited = *entry;
        const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
        const auto replaces = [&](const std::string& given) { return given.starts_with(name); };
        if (std::none_of(all.begin(), all.end(), replaces)) all.emplace_back(inherited);
    }
    return all;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i)
        pointers[i] = const_cast<char*>(strings[i].c_str());
    return pointers;
}

void close_from(int first) {
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
    for (int descriptor = first; descriptor < 1024; ++descriptor) close(descriptor);
}

void keep_only(Descriptors descriptors) {
    const int count = static_cast<int>(descriptors.size());
    for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD, count);
    for (int target = 0; target < count; ++target) dup2(descriptors[target], target);
    close_from(count);
}

/// Orphans come to the warden, so killing its children until none is left reaches them all.
void kill_descendants() {
    for (bool killed = true; killed;) {
        killed = false;
        const Descriptor list(open("/proc/thread-self/children", O_RDONLY));
        std::array<char, 4096> text{};
        if (read(list.get(), text.data(), text.size()) <= 0) return;
        pid_t child = 0;
        for (const char digit : text) {
            if (digit == ' ') {
                killed |= kill(std::exchange(child, 0), SIGKILL) == 0;
            } else if (digit != '\0') {
                child = child * 10 + (digit - '0');
            }
        }
        if (killed) wait(nullptr);
        while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
    }
}

[[noreturn]] void watch_over(pid_t program) {
    close_from(0);
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    int status = 0;
    while (waitpid(program, &status, WNOHANG) == 0) {
        if (sigwaitinfo(&awaited, nullptr) == SIGTERM) kill(program, SIGKILL);
    }
    kill(-program, SIGKILL);
    kill_descendants();
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

[[noreturn]] void become(const Command& command, Cell& cell, const char* path, char** arguments,
                         char** environment) {
    if (!command.inherits_streams) setpgid(0, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    set_limit(RLIMIT_CORE, 0);
    if (command.limits.file_bytes != 0) set_limit(RLIMIT_FSIZE, command.limits.file_bytes);
    if ((command.directory.empty() || chdir(command.directory.c_str()) == 0) && cell.enter()) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);  // After the cell, since a change of user clears it.
        execve(path, arguments, environment);
    }
    write_all(STDERR_FILENO, "cannot start ");
    write_all(STDERR_FILENO, path);
    _exit(could_not_start);
}

}  // namespace

pid_t start_under_warden(const Command& command, const Descriptors& descriptors) {
    const fs::path path = find_program(command.arguments.at(0));
    if (path.empty()) throw Error(fmt::format("cannot find the program {}", command.arguments[0]));
    const std::vector<std::string> environment = environment_of(command);
    std::vector<char*> argument_pointers = pointers_to(command.arguments);
    std::vector<char*> environment_pointers = pointers_to(environment);
    Cell cell(command.confinement);

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t parent = getpid();
    const pid_t warden = fork();
    if (warden == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        // A command that shares the terminal has to stay in its foreground group.
        if (!command.inherits_streams) setpgid(0, 0);
        keep_only(descriptors);
        const pid_t program = getppid() == parent ? fork() : -1;
        if (program < 0) _exit(could_not_start);
        if (program > 0) watch_over(program);
        become(command, cell, path.c_str(), argument_pointers.data(), environment_pointers.data());
    }
    const int reason = errno;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (warden < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(reason)));
    return warden;
}

}  // namespace warpschool::runner
