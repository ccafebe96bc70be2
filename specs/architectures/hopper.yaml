schema_version: 1
extends: cuda
architecture: Hopper
target: sm_90
pipeline: warpgroup
matrix:
  instruction: WGMMA
  fma_per_clock: {fp64: 32, tf32: 256, fp16: 512, bf16: 512, fp8: 1024, int8: 1024}
  full_clock_dtypes: [fp64]
  sparse_dtypes: [tf32, fp16, bf16, fp8, int8]
vector: {fma_per_clock: {fp64: 64, fp32: 128, fp16: 256, bf16: 256}}
l2: {capacity: 50 MiB, bytes_per_clock: 4900}
shared: {capacity: 228 KiB}
threads: {warps_per_core: 64, blocks_per_core: 32}
# wgmma takes any width in steps of 8, so the library's family is dense.
library_tiles: [8x64, 16x64, 32x64, 48x64, 64x64, 64x96, 8x128, 16x128, 32x128, 48x128, 64x128,
  96x128, 128x128, 64x160, 128x160, 32x192, 64x192, 96x192, 128x192, 160x192, 192x192, 16x256,
  32x256, 48x256, 64x256, 96x256, 128x256, 160x256, 64x320, 96x320, 128x320]
attention: cudnn  # as torch 2.11 chooses
sources:
  architecture: NVIDIA H100 whitepaper, Tables 3 and 4
  l2_bandwidth: 9.7 TB/s at 1980 MHz, measured on a GH200 by RRZE-HPC/gpu-benches
