generator_dep = declare_dependency(
  link_with: static_library('generator', 'generator.cpp',
    dependencies: headers['conformance'], override_options: ['optimization=0'],
    build_by_default: false),
  dependencies: headers['conformance'],
)
executable('random_kernels', 'main.cpp', dependencies: generator_dep, build_by_default: false)
test_programs += [['random', files('random_test.cpp'), [generator_dep, product_dep]]]
