# Written by `hwperf calibrate`.
schema_version: 1
hardware: A100 SXM4 80GB
architecture: Ampere
kind: gpu
data:
- matmul_a100.csv
- collectives_a100.csv
- The CSV files are samples of github.com/ai-dynamo/aiconfigurator at 095f58a (Apache-2.0)
families:
  library:
    constants:
      launch_graph_s: 1.871e-06
      dram_efficiency: 0.7786
      l2_efficiency: 0.5855
      l2_usable_share: 0.3234
      straddle_cost: 0.05242
      matrix_efficiency: 1.0
      load_latency_cycles: 2526.0
      block_cycles: 2048.0
      pipe_overlap: 16.0
      epilogue_overlap: 1.022
      flop_energy_j: 1.817e-12
      write_efficiency: 1.971
      first_miss_cycles: 526.3
      step_cycles: 115.4
      store_bytes_per_clock: 12.52
      split_cycles: 3455.0
      burst_s: 0.0002192
    held_out:
    - hardware: A100 SXM4 80GB
      timer: graph
      rows: 8000
      mean_abs_error: 0.0663
      low: 0.8783
      high: 1.1998
  collective:
    constants:
      launch_s: 8.197e-06
      hop_s: 8.996e-07
      link_efficiency: 0.6933
      copy_efficiency: 0.3243
      ll_share: 0.03938
      ll128_share: 0.56
      ll128_setup_s: 2.926e-06
      simple_setup_s: 3.523e-05
      direct_setup_s: 5.331e-06
    held_out:
    - hardware: A100 SXM4 80GB
      timer: stream
      rows: 252
      mean_abs_error: 0.091
      low: 0.877
      high: 1.3571
