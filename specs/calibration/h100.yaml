# Written by `hwperf calibrate`.
schema_version: 1
hardware: H100 SXM5
architecture: Hopper
kind: gpu
data:
- h100-add-blocks
- h100-add-graph
- h100-matmul-library
- h100-matmul-tf32
- h100-matmul-tiles
- h100-matmul-tuned-space
- h100-softmax-sweep
- h100-sustained
- matmul_h100.csv
- collectives_h100.csv
- The CSV files are samples of github.com/ai-dynamo/aiconfigurator at 095f58a (Apache-2.0)
families:
  elementwise:
    constants:
      launch_cold_s: 4.586e-06
      launch_graph_s: 1.222e-06
      dram_efficiency: 0.9221
      l2_efficiency: 1.0
      l2_usable_share: 0.5689
      dirty_share: 0.2365
      dispatch_cycles: 1.185
      block_cycles: 443.8
      block_bytes_per_clock: 32.7
      pipe_overlap: 9.375
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 370
      mean_abs_error: 0.0319
      low: 0.929
      high: 1.0905
    - hardware: H100 SXM5
      timer: graph
      rows: 102
      mean_abs_error: 0.0424
      low: 0.9309
      high: 1.1352
    - hardware: H200 SXM
      timer: cold
      rows: 231
      mean_abs_error: 0.0248
      low: 0.9475
      high: 1.0599
    - hardware: H200 SXM
      timer: graph
      rows: 231
      mean_abs_error: 0.0773
      low: 0.8603
      high: 1.1792
  library:
    constants:
      launch_cold_s: 5.443e-06
      launch_graph_s: 2.09e-06
      dram_efficiency: 0.8607
      l2_efficiency: 1.628
      l2_usable_share: 0.5124
      dirty_share: 0.4023
      straddle_cost: 0.7173
      matrix_efficiency: 0.9765
      load_latency_cycles: 1170.0
      block_cycles: 1275.0
      pipe_overlap: 5.519
      epilogue_overlap: 1.165
      flop_energy_j: 1.259e-12
      write_efficiency: 1.766
      first_miss_cycles: 53.13
      step_cycles: 8.117
      store_bytes_per_clock: 13.83
      split_cycles: 5565.0
      burst_s: 0.0002938
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 526
      mean_abs_error: 0.0488
      low: 0.9201
      high: 1.1216
    - hardware: H100 SXM5
      timer: graph
      rows: 8000
      mean_abs_error: 0.0568
      low: 0.9139
      high: 1.1856
    - hardware: H200 SXM
      timer: cold
      rows: 464
      mean_abs_error: 0.0533
      low: 0.8884
      high: 1.0944
    - hardware: H200 SXM
      timer: graph
      rows: 385
      mean_abs_error: 0.0584
      low: 0.8999
      high: 1.0983
  library_tf32:
    constants:
      launch_cold_s: 5.875e-06
      dram_efficiency: 0.8848
      l2_efficiency: 1.13
      l2_usable_share: 0.5984
      dirty_share: 0.7217
      straddle_cost: 0.4282
      matrix_efficiency: 1.0
      load_latency_cycles: 3075.0
      block_cycles: 181.4
      pipe_overlap: 15.97
      epilogue_overlap: 4.659
      flop_energy_j: 8.868e-13
      write_efficiency: 2.0
      first_miss_cycles: 53.15
      step_cycles: 7.595
      store_bytes_per_clock: 6.866
      split_cycles: 6931.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 1050
      mean_abs_error: 0.0866
      low: 0.8612
      high: 1.2696
    - hardware: H200 SXM
      timer: cold
      rows: 77
      mean_abs_error: 0.0824
      low: 0.8792
      high: 1.2545
  library_fp32:
    constants:
      launch_cold_s: 6.841e-06
      matrix_efficiency: 0.8259
      l2_efficiency: 1.535
      load_latency_cycles: 7243.0
      step_cycles: 7.972
      block_cycles: 2821.0
      store_bytes_per_clock: 12.7
      split_cycles: 8839.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 50
      mean_abs_error: 0.0637
      low: 0.9104
      high: 1.1713
    - hardware: H200 SXM
      timer: cold
      rows: 77
      mean_abs_error: 0.0735
      low: 0.8849
      high: 1.1641
  library_fp8:
    constants:
      launch_cold_s: 6.372e-06
      matrix_efficiency: 0.8272
      l2_efficiency: 1.746
      load_latency_cycles: 972.2
      step_cycles: 7.648
      block_cycles: 615.2
      store_bytes_per_clock: 11.44
      split_cycles: 5565.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 50
      mean_abs_error: 0.0489
      low: 0.9309
      high: 1.1465
  library_unaligned:
    constants:
      launch_cold_s: 6.223e-06
      matrix_efficiency: 0.9415
      l2_efficiency: 0.4608
      load_latency_cycles: 1479.0
      step_cycles: 8.122
      block_cycles: 5301.0
      store_bytes_per_clock: 81.12
      split_cycles: 14000.0
      narrow_load_cycles: 8.281
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 40
      mean_abs_error: 0.0701
      low: 0.8769
      high: 1.1723
    - hardware: H200 SXM
      timer: cold
      rows: 76
      mean_abs_error: 0.0827
      low: 0.8427
      high: 1.2284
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
    - hardware: H200 SXM
      timer: cold
      rows: 1062
      mean_abs_error: 0.0772
      low: 0.8557
      high: 1.1748
  tuned:
    constants:
      launch_cold_s: 3.534e-06
      dram_efficiency: 0.8738
      l2_efficiency: 2.0
      l2_usable_share: 1.5
      dirty_share: 0.7362
      straddle_cost: 1.439
      matrix_efficiency: 1.0
      load_latency_cycles: 1734.0
      block_cycles: 2827.0
      pipe_overlap: 14.75
      epilogue_overlap: 1.472
      flop_energy_j: 1.818e-14
      warp_mma_efficiency: 0.5
      shared_efficiency: 1.191
      step_cycles: 108.9
      store_bytes_per_clock: 9.65
      split_cycles: 4086.0
      l2_byte_energy_j: 1.478e-10
      burst_s: 0.0007906
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 1298
      mean_abs_error: 0.0746
      low: 0.8759
      high: 1.2197
    - hardware: H200 SXM
      timer: cold
      rows: 468
      mean_abs_error: 0.082
      low: 0.8115
      high: 1.1741
  softmax:
    constants:
      launch_cold_s: 3.792e-06
      launch_graph_s: 7.741e-07
      dram_efficiency: 0.8997
      l2_efficiency: 1.0
      l2_usable_share: 0.4402
      dirty_share: 0.01845
      dispatch_cycles: 1.169
      pipe_overlap: 4.507
      row_cycles: 918.0
      element_cycles: 125.4
      widen_cycles: 1.107
      elements_per_clock: 93.19
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 130
      mean_abs_error: 0.0435
      low: 0.9286
      high: 1.15
    - hardware: H100 SXM5
      timer: graph
      rows: 130
      mean_abs_error: 0.0577
      low: 0.8807
      high: 1.1574
  softmax-short:
    constants:
      row_cycles: 1102.0
      element_cycles: 197.3
      widen_cycles: 92.04
      elements_per_clock: 96.13
      dram_efficiency: 1.0
      pipe_overlap: 1.858
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 62
      mean_abs_error: 0.0441
      low: 0.9544
      high: 1.1469
    - hardware: H100 SXM5
      timer: graph
      rows: 48
      mean_abs_error: 0.0886
      low: 0.839
      high: 1.1273
  softmax-medium:
    constants:
      row_cycles: 1805.0
      element_cycles: 534.0
      widen_cycles: 1.115
      elements_per_clock: 3.96
      dram_efficiency: 0.7484
      pipe_overlap: 3.075
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 26
      mean_abs_error: 0.0391
      low: 0.9058
      high: 1.0805
    - hardware: H100 SXM5
      timer: graph
      rows: 36
      mean_abs_error: 0.0594
      low: 0.9123
      high: 1.1688
  softmax-long:
    constants:
      row_cycles: 2265.0
      element_cycles: 497.3
      widen_cycles: 1.041
      elements_per_clock: 112.0
      dram_efficiency: 1.0
      pipe_overlap: 1.475
      l2_usable_share: 1.429
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 42
      mean_abs_error: 0.0792
      low: 0.8827
      high: 1.1999
    - hardware: H100 SXM5
      timer: graph
      rows: 46
      mean_abs_error: 0.0966
      low: 0.8524
      high: 1.279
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
      static_w: 87.19
      matrix_flop_j: 1.727e-13
      vector_flop_j: 8.392e-12
      shared_byte_j: 1.476e-12
      l2_byte_j: 5.148e-11
      dram_byte_j: 8.947e-11
    held_out:
    - hardware: H100 SXM5
      timer: sustained
      rows: 9
      mean_abs_error: 0.0544
      low: 0.9368
      high: 1.1261
