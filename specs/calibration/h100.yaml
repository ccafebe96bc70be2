# Written by `hwperf calibrate`.
schema_version: 1
hardware: H100 SXM5
architecture: Hopper
kind: gpu
data: []
families:
  elementwise:
    constants:
      launch_cold_s: 4.553e-06
      dram_efficiency: 0.927
      dirty_share: 0.2563
      dispatch_cycles: 1.184
      block_cycles: 442.1
      block_bytes_per_clock: 26.37
      pipe_overlap: 9.153
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 370
      mean_abs_error: 0.0304
      low: 0.9386
      high: 1.0876
  library:
    constants:
      launch_cold_s: 5.406e-06
      launch_graph_s: 2.107e-06
      dram_efficiency: 0.8609
      l2_efficiency: 1.673
      l2_usable_share: 0.5129
      dirty_share: 0.3975
      straddle_cost: 1.201
      matrix_efficiency: 0.991
      load_latency_cycles: 1164.0
      block_cycles: 1244.0
      pipe_overlap: 5.143
      epilogue_overlap: 1.156
      flop_energy_j: 1.26e-12
      write_efficiency: 1.722
      first_miss_cycles: 65.61
      step_cycles: 9.449
      store_bytes_per_clock: 13.92
      split_cycles: 5570.0
      burst_s: 0.0002907
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 526
      mean_abs_error: 0.049
      low: 0.923
      high: 1.1149
    - hardware: H100 SXM5
      timer: graph
      rows: 8000
      mean_abs_error: 0.0567
      low: 0.9142
      high: 1.1859
  library_tf32:
    constants:
      launch_cold_s: 5.439e-06
      matrix_efficiency: 1.0
      l2_efficiency: 2.0
      load_latency_cycles: 6114.0
      step_cycles: 9.241
      block_cycles: 479.8
      store_bytes_per_clock: 15.21
      split_cycles: 8582.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 50
      mean_abs_error: 0.1239
      low: 0.7636
      high: 1.2613
  library_fp32:
    constants:
      launch_cold_s: 7.683e-06
      matrix_efficiency: 0.8381
      l2_efficiency: 0.539
      load_latency_cycles: 6057.0
      step_cycles: 9.165
      block_cycles: 1902.0
      store_bytes_per_clock: 21.53
      split_cycles: 7997.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 50
      mean_abs_error: 0.0605
      low: 0.9323
      high: 1.1716
  library_fp8:
    constants:
      launch_cold_s: 6.358e-06
      matrix_efficiency: 0.8539
      l2_efficiency: 2.0
      load_latency_cycles: 908.3
      step_cycles: 9.243
      block_cycles: 548.1
      store_bytes_per_clock: 11.58
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 50
      mean_abs_error: 0.0476
      low: 0.9414
      high: 1.1359
  library_unaligned:
    constants:
      launch_cold_s: 5.998e-06
      matrix_efficiency: 0.7444
      l2_efficiency: 0.5111
      load_latency_cycles: 1768.0
      step_cycles: 9.472
      block_cycles: 5468.0
      store_bytes_per_clock: 76.2
      split_cycles: 13660.0
      narrow_load_cycles: 7.945
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 40
      mean_abs_error: 0.0744
      low: 0.8539
      high: 1.1817
  triton:
    constants:
      launch_cold_s: 5.144e-06
      dram_efficiency: 0.9396
      l2_efficiency: 1.106
      l2_usable_share: 0.5262
      dirty_share: 1.0
      straddle_cost: 0.2469
      matrix_efficiency: 1.0
      load_latency_cycles: 1499.0
      block_cycles: 15.58
      pipe_overlap: 7.254
      epilogue_overlap: 1.5
      flop_energy_j: 9.325e-13
      warp_mma_efficiency: 0.2396
      shared_efficiency: 1.032
      fill_cost: 1.668
      spill_cycles: 15.74
      l2_byte_energy_j: 1.786e-11
      burst_s: 0.0001538
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 3840
      mean_abs_error: 0.0746
      low: 0.8573
      high: 1.1731
  collective:
    constants:
      launch_s: 5.148e-06
      hop_s: 7.715e-07
      link_efficiency: 0.7418
      copy_efficiency: 0.3014
      ll_share: 0.3959
      ll128_share: 0.6999
      ll128_setup_s: 4.002e-06
      simple_setup_s: 2.06e-05
      direct_setup_s: 7.235e-06
      switch_efficiency: 0.628
    held_out:
    - hardware: H100 SXM5
      timer: stream
      rows: 252
      mean_abs_error: 0.081
      low: 0.8976
      high: 1.2826
  energy:
    constants:
      static_w: 79.69
      matrix_flop_j: 1.792e-13
      vector_flop_j: 9.94e-12
      shared_byte_j: 1.872e-12
      l2_byte_j: 4.974e-11
      dram_byte_j: 9.339e-11
    held_out:
    - hardware: H100 SXM5
      timer: sustained
      rows: 9
      mean_abs_error: 0.0584
      low: 0.9402
      high: 1.123
