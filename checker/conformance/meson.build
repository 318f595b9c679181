test_programs += [['conformance',
  files('cards_test.cpp', 'conformance_test.cpp', 'libraries_test.cpp', 'measured_test.cpp',
    'nvcc_ptx_test.cpp', 'same_trace_test.cpp', 'shapes_test.cpp', 'stepped_test.cpp',
    'stopping_test.cpp',
    'thread_sanitizer_test.cpp', 'threads_test.cpp', 'timings_test.cpp'),
  [product_dep, analysis_dep, ptx_dep, report_dep]]]
subdir('random')
