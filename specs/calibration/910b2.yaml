# Written by `hwperf calibrate`.
schema_version: 1
hardware: Ascend 910B2
architecture: Ascend A2
kind: npu
data: []
families:
  elementwise:
    constants:
      launch_cold_s: 9.076e-06
      dram_efficiency: 1.0
      dirty_share: 0.1192
      block_cycles: 835.9
      block_bytes_per_clock: 40.86
      pipe_overlap: 6.644
    held_out:
    - hardware: Ascend 910B2
      timer: cold
      rows: 5
      mean_abs_error: 0.0661
      low: 0.933
      high: 1.092
  library:
    constants:
      launch_graph_s: 7.302e-06
      dram_efficiency: 0.7993
      l2_efficiency: 1.994
      l2_usable_share: 0.2501
      matrix_efficiency: 1.0
      load_latency_cycles: 401.8
      block_cycles: 491.1
      pipe_overlap: 3.224
      epilogue_overlap: 2.879
      write_efficiency: 1.127
      first_miss_cycles: 362.5
      step_cycles: 30.56
      store_bytes_per_clock: 33.36
      split_cycles: 4143.0
    held_out:
    - hardware: Ascend 910B2
      timer: graph
      rows: 23
      mean_abs_error: 0.0924
      low: 0.873
      high: 1.2939
  collective:
    constants:
      launch_s: 4.962e-06
      hop_s: 7.996e-07
      link_efficiency: 0.6441
      direct_setup_s: 7.904e-06
    held_out:
    - hardware: Ascend 910B2
      timer: stream
      rows: 6
      mean_abs_error: 0.084
      low: 0.9293
      high: 1.2078
