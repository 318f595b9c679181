embed_page_files = [find_program('sh'), files('page/embed.sh')]
report_files = custom_target(output: 'report_files.cpp', capture: true,
  command: [embed_page_files, 'warpschool::report', 'report_files', '@INPUT@'],
  input: files(
    'page/head.html', 'page/page.css', 'page/progress_page.css', 'page/progress_page.html',
    'page/progress_page.js', 'page/prose.html', 'page/source.html', 'page/timeline.css',
    'page/profile_page.css', 'page/profile_page.html', 'page/request.html', 'page/roofline.html',
    'steps/step_page.css', 'steps/step_page.html', 'steps/recording.js', 'steps/step_page.js',
    'steps/step_views.js',
  ))

# What needs only a Record.
report_dep = declare_dependency(
  link_with: static_library('report',
    'chart.cpp', 'error_pages.cpp', 'explain.cpp', 'markup.cpp', 'speed_pages.cpp',
    'timeline_events.cpp', 'terminal/counters.cpp', 'terminal/timeline_text.cpp',
    'page/page_template.cpp', 'page/timeline_svg.cpp', report_files,
    dependencies: [headers['report'], analysis_dep, json, xslt], override_options: unoptimised),
  dependencies: [headers['report'], analysis_dep],
)
test_programs += [
  ['report', files('explain_test.cpp', 'page/page_template_test.cpp', 'timeline_test.cpp'), report_dep],
]

# It goes through millions of values, so it is optimised.
steps_report = static_library('steps_report',
  'steps/step_json.cpp', 'steps/step_page.cpp', 'steps/step_text.cpp', 'steps/values.cpp',
  'steps/walk.cpp',
  dependencies: [report_dep, runner_dep, json, cpp.find_library('resolv')], override_options: together)

# What needs marks too.
feedback_dep = declare_dependency(
  link_with: [steps_report, static_library('feedback',
    'json.cpp', 'wording.cpp', 'terminal/feedback.cpp', 'terminal/progress.cpp',
    'page/highlight.cpp', 'page/progress_page.cpp', 'page/prose.cpp',
    'profile.cpp', 'profile_json.cpp', 'terminal/profile_text.cpp',
    'page/profile_figures.cpp', 'page/profile_page.cpp',
    dependencies: [report_dep, grading_dep, json], override_options: unoptimised)],
  dependencies: [report_dep, grading_dep],
)
