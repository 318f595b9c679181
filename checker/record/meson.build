record_dep = declare_dependency(
  link_with: static_library('record', 'cuda_errors.cpp', 'finding.cpp', 'wire.cpp',
    dependencies: [headers['record'], base_dep]),
  dependencies: [headers['record'], base_dep],
)
test_programs += [['record', files('wire_test.cpp'), record_dep]]
