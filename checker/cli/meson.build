warpschool = executable('warpschool',
  'arguments.cpp', 'author.cpp', 'check.cpp', 'context.cpp', 'doctor.cpp', 'exec.cpp', 'init.cpp',
  'keyboard.cpp', 'learning.cpp', 'main.cpp', 'overwriting.cpp', 'run.cpp', 'selftest.cpp',
  'profile.cpp', 'program.cpp', 'step.cpp', 'views.cpp', 'watch.cpp',
  'classroom.cpp', has_classroom ? ['grade.cpp', 'handout.cpp', 'term.cpp', 'write_marks.cpp'] : 'no_classroom.cpp',
  install: true,
  dependencies: [headers['cli'], classroom_dep, cli11],
  # It is built last, and in two even halves keeps two cores busy to the end.
  override_options: ['unity=on', 'unity_size=' + (has_classroom ? '11' : '10'), 'optimization=0'],
)

product_dep = declare_dependency(
  link_with: static_library('product', '../testing/product.cpp',
    dependencies: [testing_dep, course_dep], override_options: ['optimization=0'],
    build_by_default: false),
  dependencies: [course_dep, json],
)
test_programs += [['cli', files(
  'check_test.cpp', 'compatibility_test.cpp', 'exec_test.cpp', 'size_test.cpp',
  'install_test.cpp', 'interruption_test.cpp', 'launcher_test.cpp',
  'learning_test.cpp', 'lessons_test.cpp', 'machine_test.cpp', 'messages_test.cpp',
  'overwriting_test.cpp', 'page_test.cpp', 'profile_test.cpp', 'run_test.cpp', 'step_test.cpp',
  'trials_test.cpp', 'wrong_values_test.cpp',
), product_dep]]

# The classroom's tests use the product, so they are declared after it.
if has_classroom
  test_programs += [['classroom', classroom_tests, [classroom_dep, classroom_libraries, product_dep]]]
endif
