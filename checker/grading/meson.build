# An exercise's checks are loaded into the program, and find the vocabulary and doctest there.
grading_dep = declare_dependency(
  link_with: static_library('grading', 'grade.cpp', 'ladder.cpp', 'marks.cpp', 'materials.cpp',
    'outputs_only.cpp', 'own_headers.cpp', 'reading.cpp', 'verify.cpp',
    dependencies: [headers['grading'], course_dep, analysis_dep], override_options: unoptimised),
  link_whole: static_library('vocabulary',
    'checks.cpp', 'evidence.cpp', 'listing.cpp', 'missing_value.cpp', 'related_lines.cpp',
    'repeatable_runs.cpp', 'reporter.cpp', 'run.cpp', 'scenario.cpp', 'session.cpp', 'trials.cpp', 'turns.cpp',
    'session_runs.cpp', 'speed.cpp', 'value_inquiry.cpp', 'where.cpp', 'wrong_value.cpp',
    dependencies: [headers['grading'], course_dep, analysis_dep, doctest], link_whole: doctest_library,
    override_options: ['unity=on', 'unity_size=20', 'optimization=0']),
  link_args: '-rdynamic',
  dependencies: [headers['grading'], course_dep, analysis_dep],
)
# The vocabulary brings a doctest of its own, so what is tested here is compiled apart from it.
test_programs += [['grading', files('listing.cpp', 'listing_test.cpp'), [headers['grading'], base_dep]]]
