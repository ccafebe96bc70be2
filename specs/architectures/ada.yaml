schema_version: 1
extends: cuda
architecture: Ada
target: sm_89
matrix:
  fma_per_clock: {tf32: 64, fp16: 128, bf16: 128, fp8: 256, int8: 256, int4: 512}
  sparse_dtypes: [tf32, fp16, bf16, fp8, int8, int4]
vector: {fma_per_clock: {fp64: 2, fp32: 128, fp16: 128, bf16: 128}}
shared: {capacity: 100 KiB}
threads: {warps_per_core: 48, blocks_per_core: 24}
link: {name: PCIe 4.0 x16, topology: pcie, bandwidth: 31 GB/s}
