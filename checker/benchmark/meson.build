# Before Meson 1.7, `ninja` alone builds whatever a benchmark names, so this one builds its own.
speed = executable('speed', 'speed.cpp',
  dependencies: [product_dep, testing_dep],
  override_options: ['optimization=0'],
  build_by_default: false,
)
foreach part : ['simulator', 'cores', 'memory', 'scaling', 'verdict', 'build']
  benchmark(part, find_program('sh'),
    args: ['-c', 'ninja all checker/benchmark/speed >/dev/null && checker/benchmark/speed ' + part],
    workdir: meson.project_build_root(),
    verbose: true,
    timeout: 0,
  )
endforeach

if has_classroom
  executable('class', 'class.cpp',
    dependencies: [classroom_dep, product_dep, testing_dep],
    override_options: ['optimization=0'],
    build_by_default: false,
  )
  benchmark('class', find_program('sh'),
    args: ['-c', 'ninja all checker/benchmark/class >/dev/null && checker/benchmark/class chunks 200 bookkeeping'],
    workdir: meson.project_build_root(),
    verbose: true,
    timeout: 0,
  )
endif
