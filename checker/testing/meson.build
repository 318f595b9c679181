configure_file(input: 'folders.hpp.in', output: 'folders.hpp', configuration: {
  'source_dir': meson.project_source_root(),
  'build_dir': meson.project_build_root(),
})
testing_dep = declare_dependency(
  link_with: static_library('testing', 'main.cpp', 'testing.cpp',
    dependencies: [headers['testing'], base_dep, doctest], link_with: doctest_library,
    override_options: ['optimization=0'], build_by_default: false),
  dependencies: [headers['testing'], base_dep, doctest],
)
