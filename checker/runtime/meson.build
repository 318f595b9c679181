subdir('tracing')
subdir('libraries')
subdir('simulated')
subdir('gpu')

# Each entry point does little, and they compile far sooner unoptimised and several files at a time.
sim_runtime = shared_library('warpschool_sim', sim_runtime_sources,
  dependencies: [tracing_dep, libraries_dep, sim_dep, cuda_headers, cpp.find_library('atomic')],
  # Of an inline function's copies the linker keeps the first, which should be an optimised one.
  objects: sim_hot_objects,
  link_with: [queue_library, blas_library],
  link_args: ['-Wl,-z,nodelete',
    '-Wl,--version-script=' + meson.current_source_dir() / 'simulated/exports.map'],
  link_depends: 'simulated/exports.map',
  cpp_args: '-Wno-deprecated-declarations',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: 'lib/warpschool',
  override_options: ['optimization=0', 'unity=on', 'unity_size=26'],
)

runtime_tests = files('tracing/tracer_test.cpp', 'simulated/mistakes/mistakes_test.cpp',
  'simulated/queue/work_queue_test.cpp')
test_programs += [['runtime', runtime_tests,
  [tracing_dep, sim_dep, declare_dependency(link_with: queue_library)]]]

test_programs += [['cublas', files('simulated/cublas/cublas_test.cpp', 'simulated/cublas/placement.cpp'),
  [tracing_dep, sim_dep, blas_dep, declare_dependency(link_with: queue_library)]]]

# conformance/thread_sanitizer_test.cpp runs this.
thread_sanitizer = declare_dependency(compile_args: ['-fsanitize=thread', '-g1'],
  link_args: '-fsanitize=thread', dependencies: [headers['runtime'], sim_dep, analysis_dep, cuda_headers])
full_test_targets += executable('runtime_with_tsan',
  runtime_tests, 'simulated/entries/threads_test.cpp',
  link_with: static_library('runtime_with_tsan', tracing_sources, queue_sources, entry_sources,
    dependencies: thread_sanitizer, build_by_default: false,
    override_options: ['optimization=0', 'unity=on', 'unity_size=22']),
  dependencies: [thread_sanitizer, testing_dep, blas_dep],
  override_options: ['optimization=0'],
  build_by_default: false,
)
