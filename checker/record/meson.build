record_dep = declare_dependency(
  link_with: static_library('record', 'counters.cpp', 'cuda_errors.cpp', 'finding.cpp', 'kernel_profile.cpp',
    'simulated_card.cpp', 'steps.cpp', 'trace.cpp', 'wire.cpp',
    dependencies: [headers['record'], hardware_dep], override_options: together),
  dependencies: [headers['record'], hardware_dep],
)
test_programs += [['record', files('steps_test.cpp', 'wire_test.cpp'), record_dep]]
