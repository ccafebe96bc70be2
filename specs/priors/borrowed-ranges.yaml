# Written by benchmarks/borrowing.py.
schema_version: 1
near:
  any:
    chips: [H100 SXM5, H200 SXM, L40S, RTX 4090, V100 PCIe, V100 SXM2]
    rows: 12462
    mean_abs_error: 0.114
    low: 0.798
    high: 1.222
far:
  any:
    chips: [A100 PCIe 80GB, A100 SXM4 80GB, B200, H100 SXM5, L4, L40S, MI300X, RTX 4090, T4, V100 PCIe,
      V100 SXM2]
    rows: 31166
    mean_abs_error: 0.209
    low: 0.642
    high: 1.757
  elementwise:
    chips: [A100 PCIe 80GB, H100 SXM5, L4, T4, V100 PCIe]
    rows: 546
    mean_abs_error: 0.046
    low: 0.896
    high: 1.073
  library:
    chips: [A100 SXM4 80GB, B200, H100 SXM5, L40S, RTX 4090, T4, V100 SXM2]
    rows: 23166
    mean_abs_error: 0.149
    low: 0.745
    high: 1.534
  library_fp32:
    chips: [A100 PCIe 80GB, H100 SXM5, L4, T4, V100 PCIe, V100 SXM2]
    rows: 2324
    mean_abs_error: 0.243
    low: 0.641
    high: 1.553
  collective:
    chips: [A100 SXM4 80GB, B200, H100 SXM5]
    rows: 672
    mean_abs_error: 0.231
    low: 0.638
    high: 1.497
