# Written by `hwperf calibrate`.
schema_version: 1
hardware: Ascend 910B2
architecture: Ascend A2
kind: npu
data:
- ascend-published
families:
  elementwise:
    constants:
      launch_cold_s: 9.11e-06
      dram_efficiency: 1.0
      l2_efficiency: 1.0
      dirty_share: 0.1238
      dispatch_cycles: 1.0
      block_cycles: 835.6
      block_bytes_per_clock: 42.3
      pipe_overlap: 6.348
    held_out:
    - hardware: Ascend 910B2
      timer: cold
      rows: 5
      mean_abs_error: 0.0658
      low: 0.9338
      high: 1.0976
    published: true
  library:
    constants:
      launch_graph_s: 6.913e-06
      dram_efficiency: 0.7641
      l2_efficiency: 1.182
      l2_usable_share: 0.6955
      matrix_efficiency: 0.9827
      load_latency_cycles: 750.3
      block_cycles: 805.7
      pipe_overlap: 4.803
      epilogue_overlap: 3.363
      write_efficiency: 1.24
      first_miss_cycles: 301.4
      step_cycles: 19.81
      store_bytes_per_clock: 36.02
      split_cycles: 2286.0
    held_out:
    - hardware: Ascend 910B2
      timer: graph
      rows: 23
      mean_abs_error: 0.0719
      low: 0.8802
      high: 1.1968
    published: true
  collective:
    constants:
      launch_s: 4.884e-06
      hop_s: 7.984e-07
      link_efficiency: 0.6276
      direct_setup_s: 7.707e-06
    held_out:
    - hardware: Ascend 910B2
      timer: stream
      rows: 6
      mean_abs_error: 0.1042
      low: 0.9027
      high: 1.2089
    published: true
