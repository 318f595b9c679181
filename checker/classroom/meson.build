# A learner's build has only what `submit` needs, and neither of these libraries.
classroom_sources = files('zip.cpp')
classroom_libraries = [
  dependency('libarchive', required: get_option('classroom'), include_type: 'system'),
  dependency('libseccomp', required: get_option('classroom'), include_type: 'system'),
]
has_classroom = classroom_libraries[0].found() and classroom_libraries[1].found()
if has_classroom
  classroom_sources += files(
    'archive.cpp', 'class_page.cpp', 'confine.cpp', 'download.cpp', 'gradebook.cpp',
    'grades_json.cpp', 'gradescope.cpp', 'handout.cpp', 'intake.cpp', 'marker.cpp', 'reports.cpp',
    'settings.cpp', 'sheet.cpp', 'slurm.cpp', 'spreadsheet.cpp',
  )
else
  classroom_libraries = []
endif

classroom_library = static_library('classroom', classroom_sources,
  dependencies: [headers['classroom'], feedback_dep, json, classroom_libraries],
  override_options: ['optimization=0'])
classroom_dep = declare_dependency(link_with: classroom_library,
  dependencies: [headers['classroom'], feedback_dep])

classroom_tests = files(
  'class_test.cpp', 'handout_test.cpp', 'intake_test.cpp', 'sandbox_test.cpp', 'sheet_test.cpp',
  'test_class.cpp',
)
