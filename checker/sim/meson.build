subdir('alu')

# These are compiled nine at a time, which halves the build and lets the compiler inline along the
# path of a memory access: the first nine.
sim_sources = files(
  'access.cpp', 'history.cpp', 'order.cpp', 'pieces.cpp', 'places.cpp', 'races.cpp', 'rows.cpp',
  'storage.cpp', 'tracks.cpp',
  'barriers.cpp', 'calls.cpp', 'exchanges.cpp', 'grid.cpp', 'interpreter.cpp', 'launch.cpp',
  'special.cpp', 'undefined.cpp', 'builtins.cpp',
  'decode.cpp', 'device_printf.cpp', 'layout.cpp', 'linker.cpp', 'loads.cpp', 'memory.cpp',
  'operands.cpp', 'reporter.cpp', 'sources.cpp',
)

sim_dep = declare_dependency(
  link_with: static_library('sim', sim_sources,
    cpp_args: ['-fopenmp-simd', '-Wno-subobject-linkage'],
    override_options: [hot_optimization, 'unity=on', 'unity_size=9'],
    dependencies: [record_dep, alu_dep]),
  dependencies: [record_dep, alu_dep],
)
test_programs += [['sim', files('sim_test.cpp'), sim_dep]]
