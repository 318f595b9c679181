#include "classroom/marking/same_answers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/source_tokens.hpp"
#include "classroom/intake/names.hpp"
#include "runner/compile/source_file.hpp"

namespace warpschool::classroom {
namespace {

using Statements = std::vector<std::string>;

/// Each ends at a semicolon or a brace, or is a directive.
Statements statements_of(std::string_view source) {
    Statements statements(1);
    std::uint32_t directive_line = 0;
    for (const SourceToken& token : code_tokens(source)) {
        if (directive_line != 0 && token.line > directive_line) {
            directive_line = 0;
            if (!statements.back().empty()) statements.emplace_back();
        }
        if (token.text.starts_with('#')) directive_line = token.line;
        statements.back().append(token.text) += ' ';
        if (token.text == ";" || token.text == "{" || token.text == "}") statements.emplace_back();
    }
    if (statements.back().empty()) statements.pop_back();
    return statements;
}

/// What an answer has beyond its skeleton.
struct OwnWork {
    std::string hash;
    std::size_t statements = 0;
};

OwnWork own_work(const grading::Headers& files, const Statements& skeleton) {
    std::multiset<std::string> given(skeleton.begin(), skeleton.end());
    std::string text, place;
    OwnWork work;
    for (const auto& file : files) {
        for (const std::string& statement : statements_of(file.second)) {
            if (const auto found = given.find(statement); found != given.end()) {
                // The same statement in another place is other work.
                place = given.extract(found).value();
                continue;
            }
            text += std::exchange(place, "") + "\n" + statement + "\n";
            work.statements += statement == "} " ? 0 : 1;
        }
    }
    work.hash = sha256(text);
    return work;
}

/// An answer and its own headers, as text. Nothing for one that is not text.
grading::Headers texts_of(const fs::path& answer) {
    grading::Headers files;
    try {
        for (const fs::path& file : fs::recursive_directory_iterator(answer.parent_path())) {
            if (fs::is_regular_file(file) &&
                (file == answer || grading::has_header_ending(file.string())))
                files[file.lexically_relative(answer.parent_path())] = runner::read_source(file);
        }
    } catch (const Error&) {
        return {};
    }
    return files;
}

/// One student for each submission, or for each group that handed the same in several times.
std::vector<const Student*> authors_of(const Roster& roster, std::size_t task) {
    std::vector<const Student*> authors;
    std::set<std::pair<std::string, std::string>> seen;
    for (const Student& student : roster.students) {
        const std::string& hash = student.answers[task].hash;
        if (!hash.empty() && seen.emplace(student.team(), hash).second) authors.push_back(&student);
    }
    return authors;
}

}  // namespace

std::vector<SameAnswers> find_same_answers(const Settings& settings, const Roster& roster,
                                           const AnswerStore& store) {
    std::vector<SameAnswers> found;
    for (std::size_t task = 0; task < settings.tasks.size(); ++task) {
        const course::Exercise& exercise = *settings.tasks[task].exercise;
        const Statements skeleton = statements_of(runner::read_source(exercise.skeleton()));
        std::string solution;
        if (fs::exists(exercise.solution())) {
            grading::Headers files = grading::solution_headers(exercise);
            files[exercise.file_name()] = runner::read_source(exercise.solution());
            solution = own_work(files, skeleton).hash;
        }
        std::map<std::string, OwnWork> by_answer;
        std::map<std::string, SameAnswers> by_work;
        for (const Student* student : authors_of(roster, task)) {
            const std::string& hash = student->answers[task].hash;
            if (!by_answer.contains(hash))
                by_answer[hash] = own_work(texts_of(store.file(exercise, hash)), skeleton);
            const OwnWork& work = by_answer.at(hash);
            const SameAnswers first{
                &settings.tasks[task], {}, work.statements, work.hash == solution};
            if (work.statements > 0)
                by_work.try_emplace(work.hash, first).first->second.students.push_back(student);
        }
        for (auto& [hash, same] : by_work) {
            const std::string team = same.students.front()->team();
            if (std::ranges::any_of(same.students,
                                    [&](const Student* one) { return one->team() != team; }))
                found.push_back(std::move(same));
        }
    }
    std::ranges::stable_sort(found, std::greater(), &SameAnswers::statements);
    return found;
}

void write_similarity_folder(const fs::path& folder, const Settings& settings, const Roster& roster,
                             const AnswerStore& store) {
    for (std::size_t task = 0; task < settings.tasks.size(); ++task) {
        const course::Exercise& exercise = *settings.tasks[task].exercise;
        const fs::path root = folder / exercise.name();
        fs::remove_all(root / "submissions");
        write_file(root / "skeleton" / exercise.file_name(),
                   runner::read_source(exercise.skeleton()));
        for (const Student* student : authors_of(roster, task)) {
            for (const auto& [path, text] :
                 texts_of(store.file(exercise, student->answers[task].hash)))
                write_file(root / "submissions" / file_name_for(student->id) / path, text);
        }
    }
}

}  // namespace warpschool::classroom
