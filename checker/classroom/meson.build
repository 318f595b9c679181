# A learner's build has only what `submit` and `verify` need, and none of these libraries.
classroom_sources = files('deadline.cpp', 'late_settings.cpp', 'settings.cpp', 'submit.cpp', 'zip.cpp')
classroom_libraries = []
has_classroom = true
foreach name : ['libarchive', 'libseccomp', 'yaml-cpp']
  found = dependency(name, required: get_option('classroom'), include_type: 'system')
  classroom_libraries += found
  has_classroom = has_classroom and found.found()
endforeach
if has_classroom
  classroom_sources += files(
    'intake/answer_store.cpp', 'intake/archive.cpp', 'intake/choosing.cpp', 'intake/download.cpp',
    'intake/file_names.cpp', 'intake/intake.cpp', 'intake/matching.cpp', 'intake/names.cpp',
    'intake/people.cpp', 'intake/sheet.cpp', 'intake/spreadsheet.cpp', 'intake/submission.cpp',
    'systems/blackboard.cpp', 'systems/canvas.cpp', 'systems/course_system.cpp',
    'systems/folders.cpp', 'systems/gradescope.cpp', 'systems/moodle/moodle.cpp',
    'systems/moodle/worksheet.cpp',
    'marking/confine.cpp', 'marking/gradebook.cpp', 'marking/history.cpp', 'marking/marker.cpp',
    'marking/lateness.cpp', 'marking/overrides.cpp', 'marking/same_answers.cpp', 'marking/slurm.cpp',
    'bench/examiner.cpp', 'bench/questions.cpp',
    'output/autograder.cpp', 'output/class_page.cpp', 'output/folder.cpp', 'output/grades_json.cpp',
    'output/feedback_archive.cpp', 'output/handout.cpp', 'output/leaks.cpp', 'output/notes.cpp',
    'output/reports.cpp', 'output/student_feedback.cpp', 'output/upload.cpp',
    'term/lab.cpp', 'term/mistakes.cpp', 'term/totals.cpp',
  )
  classroom_sources += custom_target(output: 'classroom_files.cpp', capture: true,
    command: [embed_page_files, 'warpschool::classroom', 'classroom_files', '@INPUT@'],
    input: files('output/class_page.css', 'output/class_page.html',
      'bench/questions_page.html', 'term/mistakes_page.html'))
else
  classroom_libraries = []
endif

classroom_library = static_library('classroom', classroom_sources,
  dependencies: [headers['classroom'], feedback_dep, json, icu, classroom_libraries],
  override_options: unoptimised)
classroom_dep = declare_dependency(link_with: classroom_library,
  dependencies: [headers['classroom'], feedback_dep])

classroom_tests = files(
  'accounting_test.cpp', 'class_test.cpp', 'deadline_test.cpp', 'intake/intake_test.cpp',
  'intake/sheet_test.cpp', 'marking/sandbox_test.cpp', 'output/handout_test.cpp',
  'systems/systems_test.cpp', 'test_class.cpp', 'marking/adjustments_test.cpp', 'term/term_test.cpp',
)
