# Written by `hwperf calibrate`.
schema_version: 2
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
- h100-matmul-grouped
- h100-softmax-sweep
- h100-rows
- h100-rows-sweep
- h100-elementwise
- h100-reduction
- h100-conv
- h100-conv-sweep
- h100-attention-library
- h100-attention-sweep
- matmul_h100.csv
- collectives_h100.csv
- attention_h100.csv
- experts_h100.csv
- CSV rows from github.com/ai-dynamo/aiconfigurator at 095f58a (Apache-2.0)
- Energy prices from h100-probes.csv; lowest_voltage is assumed
- Launches of Triton kernels, fitted by benchmarks/launches/score.py
families:
  energy:
    constants:
      static_w: 120.0
      matrix_flop_j: 8.81e-13
      vector_flop_j: 8.35e-12
      shared_byte_j: 5.09e-12
      l2_byte_j: 4.36e-11
      dram_byte_j: 8.97e-11
      lowest_voltage: 0.65
    priors:
    - static_w
    - matrix_flop_j
    - vector_flop_j
    - shared_byte_j
    - l2_byte_j
    - dram_byte_j
    - lowest_voltage
    held_out:
    - hardware: H100 SXM5
      timer: sustained
      rows: 25
      mean_abs_error: 0.0452
      low: 0.9149
      high: 1.1205
    - hardware: H200 SXM
      timer: sustained
      rows: 16
      mean_abs_error: 0.0536
      low: 0.8666
      high: 1.1201
  elementwise:
    constants:
      launch_cold_s: 4.593e-06
      launch_graph_s: 1.224e-06
      dram_efficiency: 0.9221
      l2_efficiency: 0.7441
      l2_usable_share: 0.6216
      dirty_share: 0.2347
      dispatch_cycles: 1.185
      block_cycles: 448.3
      block_bytes_per_clock: 35.34
      pipe_overlap: 9.351
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 370
      mean_abs_error: 0.032
      low: 0.9296
      high: 1.0895
    - hardware: H100 SXM5
      timer: graph
      rows: 102
      mean_abs_error: 0.042
      low: 0.9309
      high: 1.1378
    - hardware: H200 SXM
      timer: cold
      rows: 267
      mean_abs_error: 0.029
      low: 0.9351
      high: 1.0698
    - hardware: H200 SXM
      timer: graph
      rows: 267
      mean_abs_error: 0.0736
      low: 0.8664
      high: 1.1643
  library:
    constants:
      launch_cold_s: 5.386e-06
      launch_graph_s: 2.086e-06
      dram_efficiency: 0.8816
      l2_efficiency: 0.6423
      l2_usable_share: 0.5805
      dirty_share: 0.4344
      straddle_cost: 0.7043
      matrix_efficiency: 0.916
      load_latency_cycles: 1177.0
      block_cycles: 1233.0
      pipe_overlap: 6.229
      epilogue_overlap: 1.166
      burst_s: 0.0006739
      multicast_share: 0.5968
      first_miss_cycles: 188.0
      step_cycles: 2.255
      store_bytes_per_clock: 13.08
      split_cycles: 5518.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 526
      mean_abs_error: 0.0489
      low: 0.919
      high: 1.1212
    - hardware: H100 SXM5
      timer: graph
      rows: 8000
      mean_abs_error: 0.0562
      low: 0.9145
      high: 1.1854
    - hardware: H100 SXM5
      timer: sustained
      rows: 8
      mean_abs_error: 0.0209
      low: 0.9603
      high: 1.0291
    - hardware: H200 SXM
      timer: cold
      rows: 533
      mean_abs_error: 0.0573
      low: 0.878
      high: 1.0876
    - hardware: H200 SXM
      timer: graph
      rows: 443
      mean_abs_error: 0.0688
      low: 0.8735
      high: 1.0884
    - hardware: H200 SXM
      timer: sustained
      rows: 6
      mean_abs_error: 0.048
      low: 0.9575
      high: 1.0567
  library_tf32:
    constants:
      launch_cold_s: 5.903e-06
      dram_efficiency: 0.9175
      l2_efficiency: 0.9498
      l2_usable_share: 0.5805
      dirty_share: 0.7893
      straddle_cost: 0.5512
      matrix_efficiency: 0.916
      load_latency_cycles: 3013.0
      block_cycles: 107.5
      pipe_overlap: 6.229
      epilogue_overlap: 4.665
      burst_s: 0.03561
      multicast_share: 0.2177
      first_miss_cycles: 194.3
      step_cycles: 1.777
      store_bytes_per_clock: 6.867
      split_cycles: 6861.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 1050
      mean_abs_error: 0.0875
      low: 0.858
      high: 1.2735
    - hardware: H200 SXM
      timer: cold
      rows: 88
      mean_abs_error: 0.0994
      low: 0.8412
      high: 1.319
  library_fp32:
    constants:
      launch_cold_s: 6.448e-06
      matrix_efficiency: 0.7233
      l2_efficiency: 0.7227
      load_latency_cycles: 9286.0
      step_cycles: 2.303
      block_cycles: 3265.0
      store_bytes_per_clock: 13.24
      split_cycles: 9127.0
      pipe_overlap: 16.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 50
      mean_abs_error: 0.076
      low: 0.8997
      high: 1.2046
    - hardware: H200 SXM
      timer: cold
      rows: 88
      mean_abs_error: 0.0766
      low: 0.8666
      high: 1.1967
  library_fp8:
    constants:
      launch_cold_s: 6.261e-06
      matrix_efficiency: 0.8029
      l2_efficiency: 0.7032
      load_latency_cycles: 987.5
      step_cycles: 2.168
      block_cycles: 672.1
      store_bytes_per_clock: 11.23
      split_cycles: 5515.0
      pipe_overlap: 4.744
      burst_s: 0.0006914
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 50
      mean_abs_error: 0.0528
      low: 0.9134
      high: 1.1487
  library_unaligned:
    constants:
      launch_cold_s: 5.185e-06
      matrix_efficiency: 0.8665
      l2_efficiency: 0.1813
      load_latency_cycles: 1700.0
      step_cycles: 2.255
      block_cycles: 7625.0
      store_bytes_per_clock: 46.17
      split_cycles: 12580.0
      pipe_overlap: 10.32
      narrow_load_cycles: 8.096
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 40
      mean_abs_error: 0.0774
      low: 0.8625
      high: 1.2029
    - hardware: H200 SXM
      timer: cold
      rows: 87
      mean_abs_error: 0.0917
      low: 0.83
      high: 1.2281
  library_grouped:
    constants:
      launch_cold_s: 1.011e-05
      matrix_efficiency: 0.808
      block_cycles: 9157.0
      step_cycles: 2.32
      store_bytes_per_clock: 128.0
      epilogue_overlap: 1.063
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 162
      mean_abs_error: 0.071
      low: 0.8993
      high: 1.2204
    - hardware: H200 SXM
      timer: cold
      rows: 66
      mean_abs_error: 0.0921
      low: 0.9186
      high: 1.2821
  triton:
    constants:
      launch_cold_s: 4.956e-06
      dram_efficiency: 0.9453
      l2_efficiency: 1.0
      l2_usable_share: 0.7213
      dirty_share: 1.0
      straddle_cost: 0.2812
      matrix_efficiency: 0.9864
      load_latency_cycles: 1499.0
      block_cycles: 390.8
      pipe_overlap: 4.847
      epilogue_overlap: 1.505
      burst_s: 0.0003113
      multicast_share: 0.1332
      warp_mma_efficiency: 0.5
      shared_efficiency: 0.6035
      fill_cost: 2.23
      spill_cycles: 15.65
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 3840
      mean_abs_error: 0.0724
      low: 0.8664
      high: 1.1804
    - hardware: H100 SXM5
      timer: sustained
      rows: 7
      mean_abs_error: 0.0461
      low: 0.9154
      high: 1.0676
    - hardware: H200 SXM
      timer: cold
      rows: 1216
      mean_abs_error: 0.0767
      low: 0.8385
      high: 1.1522
  tuned:
    constants:
      launch_cold_s: 3.774e-06
      dram_efficiency: 0.8754
      l2_efficiency: 0.8
      l2_usable_share: 1.203
      dirty_share: 0.7024
      straddle_cost: 1.012
      matrix_efficiency: 1.0
      load_latency_cycles: 1574.0
      block_cycles: 3002.0
      pipe_overlap: 4.322
      epilogue_overlap: 1.943
      burst_s: 0.0008404
      multicast_share: 0.4594
      warp_mma_efficiency: 0.5
      shared_efficiency: 0.6237
      step_cycles: 1.088
      store_bytes_per_clock: 11.62
      split_cycles: 4467.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 1298
      mean_abs_error: 0.0739
      low: 0.8845
      high: 1.2375
    - hardware: H200 SXM
      timer: cold
      rows: 534
      mean_abs_error: 0.0908
      low: 0.8118
      high: 1.2226
  softmax:
    constants:
      launch_cold_s: 4.099e-06
      launch_graph_s: 8.939e-07
      dram_efficiency: 0.9061
      l2_efficiency: 0.5211
      l2_usable_share: 0.5832
      dirty_share: 0.01546
      dispatch_cycles: 1.175
      pipe_overlap: 5.079
      row_cycles: 610.1
      element_cycles: 121.9
      widen_cycles: 0.4357
      elements_per_clock: 26.51
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 305
      mean_abs_error: 0.0457
      low: 0.9331
      high: 1.1388
    - hardware: H100 SXM5
      timer: graph
      rows: 305
      mean_abs_error: 0.0573
      low: 0.8743
      high: 1.1534
    - hardware: H200 SXM
      timer: cold
      rows: 88
      mean_abs_error: 0.0592
      low: 0.8988
      high: 1.1537
    - hardware: H200 SXM
      timer: graph
      rows: 88
      mean_abs_error: 0.0796
      low: 0.8587
      high: 1.1738
  softmax-short:
    constants:
      row_cycles: 1071.0
      element_cycles: 167.1
      widen_cycles: 70.44
      elements_per_clock: 5.094
      dram_efficiency: 1.0
      pipe_overlap: 3.058
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 181
      mean_abs_error: 0.0554
      low: 0.948
      high: 1.1506
    - hardware: H100 SXM5
      timer: graph
      rows: 134
      mean_abs_error: 0.0592
      low: 0.8714
      high: 1.1253
    - hardware: H200 SXM
      timer: cold
      rows: 38
      mean_abs_error: 0.053
      low: 0.9281
      high: 1.1818
    - hardware: H200 SXM
      timer: graph
      rows: 34
      mean_abs_error: 0.0757
      low: 0.8364
      high: 1.1198
  softmax-medium:
    constants:
      row_cycles: 1464.0
      element_cycles: 545.2
      widen_cycles: 0.4343
      elements_per_clock: 3.212
      dram_efficiency: 0.7984
      pipe_overlap: 3.741
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 100
      mean_abs_error: 0.0508
      low: 0.9005
      high: 1.1227
    - hardware: H100 SXM5
      timer: graph
      rows: 79
      mean_abs_error: 0.0644
      low: 0.882
      high: 1.1256
    - hardware: H200 SXM
      timer: cold
      rows: 20
      mean_abs_error: 0.0363
      low: 0.9432
      high: 1.0792
    - hardware: H200 SXM
      timer: graph
      rows: 23
      mean_abs_error: 0.0682
      low: 0.8875
      high: 1.1213
  softmax-long:
    constants:
      row_cycles: 1800.0
      element_cycles: 475.4
      widen_cycles: 0.4133
      elements_per_clock: 17.84
      dram_efficiency: 1.0
      pipe_overlap: 1.828
      l2_usable_share: 1.557
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 110
      mean_abs_error: 0.0744
      low: 0.889
      high: 1.179
    - hardware: H100 SXM5
      timer: graph
      rows: 92
      mean_abs_error: 0.0815
      low: 0.8451
      high: 1.2312
    - hardware: H200 SXM
      timer: graph
      rows: 31
      mean_abs_error: 0.0889
      low: 0.904
      high: 1.3006
    - hardware: H200 SXM
      timer: cold
      rows: 30
      mean_abs_error: 0.0682
      low: 0.8946
      high: 1.1394
  norm-triton:
    constants:
      row_cycles: 600.6
      element_cycles: 106.3
      widen_cycles: 0.5223
      elements_per_clock: 54.86
      dram_efficiency: 0.8728
      pipe_overlap: 12.86
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 174
      mean_abs_error: 0.0574
      low: 0.9226
      high: 1.1672
    - hardware: H100 SXM5
      timer: graph
      rows: 174
      mean_abs_error: 0.0652
      low: 0.8151
      high: 1.1535
    - hardware: H200 SXM
      timer: cold
      rows: 50
      mean_abs_error: 0.1041
      low: 0.9135
      high: 1.4332
    - hardware: H200 SXM
      timer: graph
      rows: 49
      mean_abs_error: 0.1038
      low: 0.8394
      high: 1.297
  rmsnorm:
    constants:
      row_cycles: 750.5
      element_cycles: 235.0
      widen_cycles: 0.6044
      elements_per_clock: 29.88
      dram_efficiency: 1.0
      pipe_overlap: 2.44
      l2_usable_share: 0.973
      launch_cold_s: 4.907e-06
      launch_graph_s: 1.311e-06
      dirty_share: 0.009536
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 260
      mean_abs_error: 0.0702
      low: 0.8949
      high: 1.3016
    - hardware: H100 SXM5
      timer: graph
      rows: 174
      mean_abs_error: 0.1064
      low: 0.7336
      high: 1.2314
    - hardware: H200 SXM
      timer: cold
      rows: 50
      mean_abs_error: 0.0753
      low: 0.8812
      high: 1.1823
    - hardware: H200 SXM
      timer: graph
      rows: 49
      mean_abs_error: 0.1193
      low: 0.7623
      high: 1.2617
  layernorm:
    constants:
      row_cycles: 4341.0
      element_cycles: 373.5
      widen_cycles: 0.2959
      elements_per_clock: 35.65
      dram_efficiency: 1.0
      pipe_overlap: 2.209
      l2_usable_share: 1.271
      launch_cold_s: 3.473e-06
      launch_graph_s: 1.0e-07
      dirty_share: 0.0134
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 260
      mean_abs_error: 0.0705
      low: 0.8816
      high: 1.2018
    - hardware: H100 SXM5
      timer: graph
      rows: 174
      mean_abs_error: 0.1037
      low: 0.7628
      high: 1.2391
    - hardware: H200 SXM
      timer: cold
      rows: 49
      mean_abs_error: 0.073
      low: 0.9275
      high: 1.2308
    - hardware: H200 SXM
      timer: graph
      rows: 49
      mean_abs_error: 0.0909
      low: 0.787
      high: 1.274
  elementwise-contiguous:
    constants:
      row_cycles: 1037.0
      element_cycles: 53.21
      widen_cycles: 2.995
      elements_per_clock: 91.25
      launch_cold_s: 3.984e-06
      launch_graph_s: 7.56e-07
      dispatch_cycles: 1.087
      pipe_overlap: 9.351
    held_out:
    - hardware: H100 SXM5
      timer: graph
      rows: 105
      mean_abs_error: 0.041
      low: 0.9451
      high: 1.1232
    - hardware: H100 SXM5
      timer: cold
      rows: 112
      mean_abs_error: 0.0438
      low: 0.897
      high: 1.0784
    - hardware: H200 SXM
      timer: graph
      rows: 32
      mean_abs_error: 0.0716
      low: 0.9165
      high: 1.1884
    - hardware: H200 SXM
      timer: cold
      rows: 35
      mean_abs_error: 0.0591
      low: 0.9318
      high: 1.2069
  elementwise-strided:
    constants:
      row_cycles: 247.7
      element_cycles: 18.41
      widen_cycles: 255.8
      elements_per_clock: 2.494
      launch_cold_s: 5.708e-06
      launch_graph_s: 1.629e-06
      dispatch_cycles: 0.1584
      pipe_overlap: 2.154
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 220
      mean_abs_error: 0.0354
      low: 0.9249
      high: 1.0917
    - hardware: H100 SXM5
      timer: graph
      rows: 214
      mean_abs_error: 0.0405
      low: 0.9346
      high: 1.1243
    - hardware: H200 SXM
      timer: graph
      rows: 57
      mean_abs_error: 0.0571
      low: 0.9103
      high: 1.1716
    - hardware: H200 SXM
      timer: cold
      rows: 77
      mean_abs_error: 0.042
      low: 0.9187
      high: 1.095
  elementwise-transposed:
    constants:
      row_cycles: 603.4
      element_cycles: 22.32
      widen_cycles: 54.12
      elements_per_clock: 0.5107
      launch_cold_s: 4.831e-06
      launch_graph_s: 1.249e-06
      dispatch_cycles: 0.4354
      pipe_overlap: 2.189
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 108
      mean_abs_error: 0.0576
      low: 0.89
      high: 1.1899
    - hardware: H100 SXM5
      timer: graph
      rows: 108
      mean_abs_error: 0.0528
      low: 0.8901
      high: 1.1234
    - hardware: H200 SXM
      timer: cold
      rows: 29
      mean_abs_error: 0.1101
      low: 0.8586
      high: 1.1919
    - hardware: H200 SXM
      timer: graph
      rows: 37
      mean_abs_error: 0.0843
      low: 0.8791
      high: 1.0806
  elementwise-converting:
    constants:
      row_cycles: 2365.0
      element_cycles: 20.6
      widen_cycles: 535.7
      elements_per_clock: 4.593
      launch_cold_s: 3.887e-06
      launch_graph_s: 2.507e-07
      dispatch_cycles: 0.7249
      pipe_overlap: 16.0
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 99
      mean_abs_error: 0.0587
      low: 0.9049
      high: 1.1458
    - hardware: H100 SXM5
      timer: graph
      rows: 117
      mean_abs_error: 0.0687
      low: 0.9617
      high: 1.5818
    - hardware: H200 SXM
      timer: graph
      rows: 30
      mean_abs_error: 0.1163
      low: 0.926
      high: 1.5501
    - hardware: H200 SXM
      timer: cold
      rows: 36
      mean_abs_error: 0.1106
      low: 0.8311
      high: 1.2419
  reduction-rows:
    constants:
      row_cycles: 3352.0
      element_cycles: 50.7
      widen_cycles: 0.181
      elements_per_clock: 115.4
      launch_cold_s: 4.619e-06
      launch_graph_s: 6.62e-07
      dirty_share: 0.4948
      l2_usable_share: 0.5653
      pipe_overlap: 1.913
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 170
      mean_abs_error: 0.0973
      low: 0.888
      high: 1.3612
    - hardware: H100 SXM5
      timer: graph
      rows: 147
      mean_abs_error: 0.0974
      low: 0.8578
      high: 1.2488
    - hardware: H200 SXM
      timer: cold
      rows: 68
      mean_abs_error: 0.1131
      low: 0.8978
      high: 1.5137
    - hardware: H200 SXM
      timer: graph
      rows: 58
      mean_abs_error: 0.0911
      low: 0.866
      high: 1.2442
  reduction-columns:
    constants:
      row_cycles: 2054.0
      element_cycles: 83.43
      widen_cycles: 0.6405
      elements_per_clock: 26.57
      launch_cold_s: 6.286e-06
      launch_graph_s: 1.047e-06
      dirty_share: 0.693
      l2_usable_share: 0.5331
      pipe_overlap: 2.742
    held_out:
    - hardware: H100 SXM5
      timer: graph
      rows: 162
      mean_abs_error: 0.0703
      low: 0.8786
      high: 1.1993
    - hardware: H100 SXM5
      timer: cold
      rows: 155
      mean_abs_error: 0.1138
      low: 0.848
      high: 1.5864
    - hardware: H200 SXM
      timer: graph
      rows: 62
      mean_abs_error: 0.0697
      low: 0.8662
      high: 1.275
    - hardware: H200 SXM
      timer: cold
      rows: 63
      mean_abs_error: 0.1305
      low: 0.8646
      high: 1.6502
  conv:
    constants:
      launch_cold_s: 8.08e-06
      launch_graph_s: 3.357e-06
      matrix_efficiency: 0.916
      l2_efficiency: 0.7905
      load_latency_cycles: 1750.0
      step_cycles: 2.796
      block_cycles: 45.69
      store_bytes_per_clock: 4.455
      split_cycles: 10210.0
      pipe_overlap: 3.022
      epilogue_overlap: 6.216
      transpose_launch_s: 2.053e-06
      transpose_cycles: 449.1
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 278
      mean_abs_error: 0.1191
      low: 0.8274
      high: 1.5098
    - hardware: H100 SXM5
      timer: graph
      rows: 55
      mean_abs_error: 0.1789
      low: 0.7718
      high: 1.5728
    - hardware: H200 SXM
      timer: cold
      rows: 14
      mean_abs_error: 0.1239
      low: 0.8443
      high: 1.2859
    - hardware: H200 SXM
      timer: graph
      rows: 28
      mean_abs_error: 0.2994
      low: 0.4978
      high: 1.7061
  conv-1x1:
    constants:
      launch_cold_s: 5.433e-06
      launch_graph_s: 2.215e-06
      block_cycles: 629.3
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 56
      mean_abs_error: 0.0797
      low: 0.8817
      high: 1.2136
    - hardware: H100 SXM5
      timer: graph
      rows: 13
      mean_abs_error: 0.1574
      low: 0.7606
      high: 1.6804
    - hardware: H200 SXM
      timer: cold
      rows: 7
      mean_abs_error: 0.0386
      low: 0.9343
      high: 1.0709
  depthwise-nchw:
    constants:
      row_cycles: 127.5
      element_cycles: 14.79
      widen_cycles: 8.448
      elements_per_clock: 8.24
      launch_cold_s: 4.148e-06
      launch_graph_s: 9.438e-07
      pipe_overlap: 9.266
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 38
      mean_abs_error: 0.0811
      low: 0.8907
      high: 1.1881
    - hardware: H100 SXM5
      timer: graph
      rows: 33
      mean_abs_error: 0.0856
      low: 0.8777
      high: 1.1746
    - hardware: H200 SXM
      timer: cold
      rows: 13
      mean_abs_error: 0.0548
      low: 0.9302
      high: 1.1436
    - hardware: H200 SXM
      timer: graph
      rows: 13
      mean_abs_error: 0.0619
      low: 0.8908
      high: 1.0908
  depthwise-nhwc:
    constants:
      row_cycles: 82.8
      element_cycles: 53.53
      widen_cycles: 11.52
      elements_per_clock: 255.2
      launch_cold_s: 7.978e-06
      launch_graph_s: 3.267e-06
      pipe_overlap: 1.708
    held_out:
    - hardware: H100 SXM5
      timer: graph
      rows: 34
      mean_abs_error: 0.2139
      low: 0.6673
      high: 1.66
    - hardware: H100 SXM5
      timer: cold
      rows: 36
      mean_abs_error: 0.1805
      low: 0.7639
      high: 2.0269
    - hardware: H200 SXM
      timer: graph
      rows: 10
      mean_abs_error: 0.2632
      low: 0.6009
      high: 1.2571
    - hardware: H200 SXM
      timer: cold
      rows: 16
      mean_abs_error: 0.1252
      low: 0.7992
      high: 1.277
  experts:
    constants:
      launch_graph_s: 7.37e-06
      matrix_efficiency: 0.6729
      l2_efficiency: 0.738
      load_latency_cycles: 1515.0
      block_cycles: 1080.0
      store_bytes_per_clock: 5.103
    held_out:
    - hardware: H100 SXM5
      timer: graph
      rows: 1500
      mean_abs_error: 0.168
      low: 0.8804
      high: 1.8637
  flash2-prefill:
    constants:
      launch_cold_s: 3.603e-06
      dram_efficiency: 0.8358
      dirty_share: 0.5344
      warp_mma_efficiency: 0.4425
      exponential_efficiency: 0.6094
      softmax_overlap: 1.566
      step_cycles: 1424.0
      block_cycles: 6571.0
      store_bytes_per_clock: 42.64
      query_passes: 0.2795
      key_passes: 0.1112
      launch_graph_s: 1.706e-06
      l2_usable_share: 0.9982
      l2_efficiency: 0.6199
      imbalance: 0.6314
      mask_cycles: 3519.0
      combine_s: 8.189e-06
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 195
      mean_abs_error: 0.0778
      low: 0.8551
      high: 1.2585
    - hardware: H100 SXM5
      timer: graph
      rows: 70
      mean_abs_error: 0.0886
      low: 0.8472
      high: 1.221
    - hardware: H200 SXM
      timer: cold
      rows: 36
      mean_abs_error: 0.0861
      low: 0.8303
      high: 1.3149
    - hardware: H200 SXM
      timer: graph
      rows: 36
      mean_abs_error: 0.0744
      low: 0.9002
      high: 1.2518
  flash2-decode:
    constants:
      launch_cold_s: 8.292e-06
      dram_efficiency: 0.8597
      dirty_share: 0.9056
      warp_mma_efficiency: 0.4292
      exponential_efficiency: 0.4319
      softmax_overlap: 1.782
      step_cycles: 104.5
      block_cycles: 110.2
      store_bytes_per_clock: 51.47
      query_passes: 0.9275
      key_passes: 0.3421
      launch_graph_s: 4.508e-06
      l2_usable_share: 0.6531
      block_bytes_per_clock: 64.04
      combine_s: 4.118e-06
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 123
      mean_abs_error: 0.0652
      low: 0.9052
      high: 1.219
    - hardware: H100 SXM5
      timer: graph
      rows: 70
      mean_abs_error: 0.0748
      low: 0.8504
      high: 1.1433
    - hardware: H200 SXM
      timer: cold
      rows: 36
      mean_abs_error: 0.0684
      low: 0.9257
      high: 1.1609
    - hardware: H200 SXM
      timer: graph
      rows: 36
      mean_abs_error: 0.1343
      low: 0.8269
      high: 1.5156
  flash2-backward:
    constants:
      launch_cold_s: 2.193e-05
      dram_efficiency: 0.88
      dirty_share: 0.2557
      warp_mma_efficiency: 0.3484
      exponential_efficiency: 0.1168
      softmax_overlap: 10.52
      step_cycles: 309.6
      block_cycles: 5113.0
      store_bytes_per_clock: 4.925
      query_passes: 6.842
      key_passes: 3.402
      l2_efficiency: 0.7045
      imbalance: 0.5148
      block_bytes_per_clock: 63.9
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 205
      mean_abs_error: 0.0376
      low: 0.944
      high: 1.1479
    - hardware: H200 SXM
      timer: cold
      rows: 72
      mean_abs_error: 0.0506
      low: 1.0039
      high: 1.1503
  cudnn-prefill:
    constants:
      launch_cold_s: 7.726e-06
      dram_efficiency: 0.962
      dirty_share: 0.2149
      exponential_efficiency: 0.6063
      softmax_overlap: 3.182
      step_cycles: 268.0
      block_cycles: 1049.0
      store_bytes_per_clock: 28.66
      query_passes: 0.02061
      key_passes: 0.05964
      launch_graph_s: 6.098e-06
      l2_usable_share: 0.895
      matrix_efficiency: 0.8694
      l2_efficiency: 0.8
      imbalance: 0.6448
      burst_s: 0.006028
      mask_cycles: 297.4
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 160
      mean_abs_error: 0.0422
      low: 0.93
      high: 1.1101
    - hardware: H100 SXM5
      timer: graph
      rows: 70
      mean_abs_error: 0.0486
      low: 0.8852
      high: 1.1
    - hardware: H200 SXM
      timer: cold
      rows: 18
      mean_abs_error: 0.0419
      low: 0.961
      high: 1.0937
    - hardware: H200 SXM
      timer: graph
      rows: 36
      mean_abs_error: 0.0413
      low: 0.9228
      high: 1.0826
  cudnn-decode:
    constants:
      launch_cold_s: 7.205e-06
      dram_efficiency: 0.8802
      dirty_share: 0.6501
      warp_mma_efficiency: 0.5072
      exponential_efficiency: 0.61
      softmax_overlap: 2.033
      step_cycles: 58.85
      block_cycles: 131.8
      store_bytes_per_clock: 41.22
      query_passes: 5.466
      key_passes: 0.307
      launch_graph_s: 3.25e-06
      l2_usable_share: 0.3769
      block_bytes_per_clock: 34.24
      combine_s: 2.715e-06
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 123
      mean_abs_error: 0.0517
      low: 0.882
      high: 1.1143
    - hardware: H100 SXM5
      timer: graph
      rows: 70
      mean_abs_error: 0.0615
      low: 0.8807
      high: 1.1299
    - hardware: H200 SXM
      timer: cold
      rows: 36
      mean_abs_error: 0.091
      low: 0.909
      high: 1.5332
    - hardware: H200 SXM
      timer: graph
      rows: 36
      mean_abs_error: 0.0949
      low: 0.8955
      high: 1.247
  cudnn-backward:
    constants:
      launch_cold_s: 1.723e-05
      dram_efficiency: 0.88
      dirty_share: 0.04344
      exponential_efficiency: 0.2336
      softmax_overlap: 6.539
      step_cycles: 517.1
      block_cycles: 2022.0
      store_bytes_per_clock: 12.92
      query_passes: 5.477
      key_passes: 2.061
      matrix_efficiency: 0.8221
      l2_efficiency: 0.2636
      imbalance: 0.6246
      block_bytes_per_clock: 62.96
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 205
      mean_abs_error: 0.0405
      low: 0.8972
      high: 1.1104
    - hardware: H200 SXM
      timer: cold
      rows: 72
      mean_abs_error: 0.0457
      low: 0.9638
      high: 1.1149
  flash3-prefill:
    constants:
      dram_efficiency: 0.8093
      exponential_efficiency: 0.591
      softmax_overlap: 2.791
      step_cycles: 257.6
      block_cycles: 1757.0
      store_bytes_per_clock: 15.24
      query_passes: 0.1466
      key_passes: 2.258
      launch_graph_s: 7.073e-06
      l2_usable_share: 0.359
      matrix_efficiency: 0.8817
      l2_efficiency: 0.8
      imbalance: 0.1968
      burst_s: 0.0003184
      mask_cycles: 1055.0
      combine_s: 3.925e-06
    held_out:
    - hardware: H100 SXM5
      timer: graph
      rows: 1296
      mean_abs_error: 0.05
      low: 0.9213
      high: 1.1445
  flash3-decode:
    constants:
      dram_efficiency: 0.8836
      exponential_efficiency: 0.212
      softmax_overlap: 11.79
      step_cycles: 75.61
      block_cycles: 2381.0
      store_bytes_per_clock: 134.5
      query_passes: 0.9273
      key_passes: 26.72
      launch_graph_s: 6.869e-06
      l2_usable_share: 0.3167
      block_bytes_per_clock: 27.38
      combine_s: 1.577e-06
    held_out:
    - hardware: H100 SXM5
      timer: graph
      rows: 1704
      mean_abs_error: 0.0621
      low: 0.8875
      high: 1.2071
  attention-triton:
    constants:
      launch_cold_s: 6.156e-06
      dram_efficiency: 0.9776
      dirty_share: 0.08612
      exponential_efficiency: 0.5458
      softmax_overlap: 3.707
      step_cycles: 339.6
      block_cycles: 2726.0
      store_bytes_per_clock: 30.18
      query_passes: 0.5868
      key_passes: 0.2188
      matrix_efficiency: 0.7618
      l2_efficiency: 1.0
      imbalance: 0.6342
      burst_s: 0.001004
      rescale_cost: 4.33
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 545
      mean_abs_error: 0.0655
      low: 0.8832
      high: 1.1927
    - hardware: H200 SXM
      timer: cold
      rows: 272
      mean_abs_error: 0.0702
      low: 0.9073
      high: 1.2503
  attention-naive:
    constants: {}
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 141
      mean_abs_error: 0.0906
      low: 0.9535
      high: 1.2822
    - hardware: H200 SXM
      timer: cold
      rows: 72
      mean_abs_error: 0.1025
      low: 0.9296
      high: 1.305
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
  programs:
    constants:
      issue_efficiency: 0.9506
      matrix_efficiency: 0.8546
      l1_line_cycles: 0.8049
      l2_line_cycles: 1.937
      partial_sector_cycles: 0.02547
      unshared_share: 0.5113
      skipped_byte_cost: 0.6381
      spill_cost: 1.129
      atomic_cycles: 3.21
      l2_latency_cycles: 316.1
      dram_latency_cycles: 438.2
      loads_together: 16.09
      barrier_cycles: 5.721
      tail_cost: 0.8287
      core_overlap: 3.111
      latency_overlap: 0.4095
    held_out:
    - hardware: H100 SXM5
      timer: cold
      rows: 1160
      mean_abs_error: 0.094
      low: 0.825
      high: 1.2941
    - hardware: H200 SXM
      timer: cold
      rows: 574
      mean_abs_error: 0.1046
      low: 0.7973
      high: 1.3053
