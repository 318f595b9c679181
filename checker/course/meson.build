course_dep = declare_dependency(
  link_with: static_library('course', 'card_times.cpp', 'catalogue.cpp', 'copy.cpp', 'course.cpp', 'links.cpp', 'difference.cpp',
    'scaffold.cpp', 'toml.cpp', 'workspace.cpp',
    dependencies: [headers['course'], runner_dep, toml], override_options: unoptimised),
  dependencies: [headers['course'], runner_dep],
)
test_programs += [['course', files('course_test.cpp', 'difference_test.cpp'), course_dep]]
