subdir('alu')

# Each library is compiled as one file, which halves the build and lets the compiler inline along the
# path of a memory access.
sim_parts = {
  'code': [files(
    'code/control_ops.cpp', 'code/declarations.cpp', 'code/decode.cpp', 'code/linker.cpp',
    'code/launching.cpp', 'code/load_patterns.cpp', 'code/pointer_origins.cpp',
    'code/meeting_ops.cpp', 'code/memory_ops.cpp', 'code/op_builder.cpp', 'code/operands.cpp',
    'code/asynchronous_ops.cpp', 'code/fragment_ops.cpp', 'code/matrix_ops.cpp',
    'code/warpgroup_ops.cpp',
    'code/reconvergence.cpp', 'code/shortcuts.cpp', 'code/sources.cpp', 'code/value_purposes.cpp',
  ), 'optimization=' + get_option('optimization')],
  'exec': [files(
    'alu/row_loops.cpp', 'memory/memory.cpp', 'memory/storage.cpp',
    'exec/access.cpp', 'exec/atomics.cpp', 'exec/bad_access.cpp', 'exec/barriers.cpp',
    'exec/block_scheduler.cpp', 'exec/builtins.cpp', 'exec/calls.cpp', 'exec/device_printf.cpp',
    'exec/exchanges.cpp', 'exec/grid.cpp', 'exec/interpreter.cpp', 'exec/printf_buffer.cpp',
    'exec/bulk_copies.cpp', 'exec/clusters.cpp', 'exec/descriptors.cpp', 'exec/handshakes.cpp',
    'exec/ranges.cpp',
    'exec/request.cpp', 'exec/special.cpp',
    'exec/lane_call.cpp', 'exec/parents_memory.cpp',
  ), hot_optimization],
  'images': [files(
    'code/image_ops.cpp', 'images/image_access.cpp', 'images/surfaces.cpp', 'images/textures.cpp',
    'images/channels.cpp', 'images/cubes.cpp', 'images/levels.cpp', 'images/taps.cpp',
    'checks/image_misuses.cpp',
  ), hot_optimization],
  # The observers of every access.
  'hot_observers': [files(
    'checks/access_history.cpp', 'checks/barrier_order.cpp', 'checks/happens_before.cpp',
    'checks/index_overflows.cpp', 'checks/race_judge.cpp', 'checks/races.cpp', 'checks/signals.cpp',
    'checks/cluster_races.cpp', 'checks/flights.cpp',
    'measure/counting.cpp', 'measure/request_costs.cpp', 'measure/touched_bytes.cpp',
    'parallel/claims.cpp', 'parallel/isolation.cpp',
  ), hot_optimization],
  'profile': [files(
    'measure/profile/folding.cpp', 'measure/profile/gap_watch.cpp', 'measure/profile/gaps.cpp',
    'measure/profile/list_order.cpp', 'measure/profile/machine_code.cpp',
    'measure/profile/recorder.cpp', 'measure/profile/register_pressure.cpp',
    'measure/profile/requests.cpp', 'measure/profile/sampler.cpp',
    'measure/profile/scheduling.cpp', 'measure/profile/special_units.cpp', 'measure/profile/steering.cpp',
    'measure/profile/translation.cpp', 'measure/profile/value_facts.cpp',
  ), 'optimization=' + get_option('optimization')],
  'steps': [files(
    'measure/steps/access_steps.cpp', 'measure/steps/recorded_arrays.cpp',
    'measure/steps/routine_variables.cpp', 'measure/steps/step_log.cpp',
    'measure/steps/step_recorder.cpp',
  ), 'optimization=' + get_option('optimization')],
  'observers': [files(
    'launch.cpp', 'rehearsal.cpp', 'checks/bounds.cpp', 'checks/divergence.cpp',
    'checks/early_returns.cpp', 'checks/halts.cpp', 'checks/ignored_pitch.cpp',
    'checks/index_arithmetic.cpp', 'checks/memory_causes.cpp', 'checks/memory_names.cpp',
    'checks/pointer_causes.cpp', 'checks/race_reports.cpp', 'checks/reporter.cpp',
    'checks/restrict_aliases.cpp', 'checks/undefined_memory.cpp', 'checks/undefined_registers.cpp',
    'checks/undefined_reports.cpp', 'checks/undefined_values.cpp', 'checks/unset_variables.cpp',
    'checks/matrix_rules.cpp', 'checks/stalls.cpp',
    'checks/wraps.cpp', 'measure/stores.cpp', 'measure/value_origins.cpp',
    'checks/child_races.cpp', 'measure/child_uses.cpp',
    'parallel/batch.cpp', 'parallel/kernel_copy.cpp', 'parallel/parallel_run.cpp',
  ), 'optimization=' + get_option('optimization')],
}
sim_libraries = []
sim_hot_objects = []
# Otherwise position-independent code inlines no function that other files can see.
inlining = ['-fno-semantic-interposition']
foreach name, part : sim_parts
  is_hot = name in ['exec', 'hot_observers']
  sim_libraries += static_library('sim_' + name, part[0],
    cpp_args: ['-fopenmp-simd', '-Wno-subobject-linkage'] + (is_hot ? inlining : []),
    override_options: [part[1], 'unity=on', 'unity_size=64'],
    dependencies: [record_dep, alu_dep])
  if is_hot
    sim_hot_objects += sim_libraries[-1].extract_all_objects(recursive: false)
  endif
endforeach

sim_dep = declare_dependency(link_with: sim_libraries, dependencies: [record_dep, alu_dep, threads])
test_programs += [['sim', files('sim_test.cpp', 'checks/races_test.cpp', 'images/taps_test.cpp',
  'parallel/parallel_test.cpp'), sim_dep]]
