#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>

#include "grading/grade.hpp"
#include "grading/listing.hpp"
#include "grading/repeatable_runs.hpp"
#include "grading/turns.hpp"
#include "grading/where.hpp"
#include "runner/compile/build.hpp"
#include "runner/run_program.hpp"
#include "runner/symbols.hpp"

namespace warpschool::grading {

struct WrongValues;

/// What one graded run may use.
runner::ResourceLimits limits_for(Device device);

/// What the decorators after a check's name said.
struct Terms {
    int points = 0;
    bool once_it_works = false;
    bool simulator_only = false;
    bool on_speed = false;
    std::string section;
};

/// One answer going through one exercise's checks. doctest's cases are global, so a process has
/// one session in its life, and the checks' vocabulary reaches it through `current`.
class Session {
public:
    Session(const runner::Built& built, const runner::Target& target, const Options& options,
            Marks& marks);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    static Session& current();

    /// Fills in the marks' checks and sample.
    void run_checks_in(const std::vector<fs::path>& libraries);

    // For doctest's reporter.
    void begin_check(const std::string& name, bool hidden);
    void end_check();
    void note_exception(const std::string& what);

    // For the vocabulary. Those that end the check do so by throwing.
    Terms& terms_of(const std::string& check) { return terms_[check]; }
    [[nodiscard]] Device device() const { return options_.device; }
    std::mt19937_64& random() { return random_; }
    std::shared_ptr<const Record> run(const checks::Scenario& scenario);
    /// Only a check's first failure is kept.
    void fail(const std::string& message, const checks::Where& where = {});
    /// For a wrong result, which is not the subject of a check that waits for the result to be
    /// right.
    void fail_on_values(const std::string& message, const WrongValues& values);
    [[noreturn]] void fail_and_end(const std::string& message, const checks::Where& where = {});
    [[nodiscard]] bool has_failed() { return check().status != Status::passed; }
    /// Whether a further failure would be dropped.
    [[nodiscard]] bool has_told_why() { return has_failed() && !check().message.empty(); }
    /// Names the part of the latest run that is judged next.
    void describe_run(std::string scenario) { latest_.scenario = std::move(scenario); }
    /// Ends a failed check's message with a cause that its section of the lesson is not about.
    void add_cause(const std::string& cause, const checks::Where& where);
    /// The same for a cause that it is about, unless a finding has given one.
    void add_advice(const std::string& advice, const checks::Where& where);
    void require_simulator();
    /// A time counts only if the check has found nothing wrong.
    void note_timing(Timing timing);
    void judge_on_timeline(const Trace& trace, double cost_scale);

    // For finding the lines behind a failure.
    void note_read(const Result& result) { runs_.note_read(result); }
    /// Repeats a run of this check with a question, which changes no mark. Nothing on a GPU.
    std::optional<Record> ask(const Record& record, const inquiry::Question& question);
    Location located(const Location& location) { return symbols_->located(location); }
    /// Of these elements of a result, one that only the provided `main` has written. Each question
    /// is a further run, so only a few are asked about, spread over them all.
    std::optional<std::size_t> first_unwritten(std::string_view bytes, std::size_t element_bytes,
                                               const std::vector<std::size_t>& elements);
    /// The learner's line that handed back a result with these bytes.
    checks::Where reporter_of(std::string_view bytes);
    [[nodiscard]] const runner::SourceFile& answer() const { return marks_.sources.front(); }
    /// Of the line's file. It is empty unless the file is the learner's.
    [[nodiscard]] Listing listing_of(const Location& line) const;

private:
    CheckMark& check() { return marks_.checks.back(); }
    std::uint64_t seed() { return check().hidden ? options_.hidden_seed : options_.seed; }
    /// The earlier check that keeps one with these terms from being tried, or an empty name.
    [[nodiscard]] std::string awaited_by(const Terms& terms) const;
    void hold_back(const std::string& why);
    void cut_short(const std::string& why, const std::vector<Finding>& findings);
    [[nodiscard]] std::vector<Finding> unprovoked(std::vector<Finding> findings,
                                                  const checks::Scenario& scenario) const;
    runner::RunPlan plan_for(const checks::Scenario& scenario);
    Record execute(const checks::Scenario& scenario);
    Record execute_profiled(const checks::Scenario& scenario);
    std::vector<Finding> host_races(runner::RunPlan how, const Trace& first_run);
    Record run_program(const runner::BuiltProgram& program, const runner::RunPlan& how);
    void judge_findings(const std::vector<Finding>& findings);
    void mark_failed();
    void offer_sample(int interest);

    const runner::Built& built_;
    const runner::Target& target_;
    const Options& options_;
    Marks& marks_;
    std::optional<runner::Symbols> symbols_;
    std::map<std::string, Terms> terms_;
    std::mt19937_64 random_;
    RepeatableRuns runs_;
    TurnsTaken turns_;
    /// Once either is not 0, no run is repeated with a question, since it might take as long.
    int runs_stopped_ = 0, inquiries_stopped_ = 0;
    bool lost_patience_ = false;
    /// The first check that found a wrong result.
    std::string wrong_values_in_;

    /// A ladder of targets judges one run several times.
    struct {
        std::string setup;
        Record record;
    } last_profiled_;

    /// The current check's latest run, until one has failed it.
    struct {
        std::string scenario, output;
        std::vector<Finding> notes;
        Sample sample;
        bool on_timeline = false;
    } latest_;
    int sample_interest_ = -1;
};

}  // namespace warpschool::grading
