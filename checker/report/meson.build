report_dep = declare_dependency(
  link_with: static_library('report',
    'chart.cpp', 'compile_errors.cpp', 'counters.cpp', 'error_pages.cpp', 'explain.cpp',
    'markup.cpp', 'timeline_events.cpp', 'timeline_svg.cpp', 'timeline_text.cpp',
    dependencies: [headers['report'], analysis_dep, json], override_options: ['optimization=0']),
  dependencies: [headers['report'], analysis_dep],
)
test_programs += [['report', files('explain_test.cpp', 'timeline_test.cpp'), report_dep]]

feedback_dep = declare_dependency(
  link_with: static_library('feedback',
    'feedback.cpp', 'highlight.cpp', 'json.cpp', 'page.cpp', 'page_frame.cpp', 'progress.cpp',
    dependencies: [report_dep, grading_dep, json], override_options: ['optimization=0']),
  dependencies: [report_dep, grading_dep],
)
