schema_version: 1
extends: cuda
architecture: Ampere
target: sm_80
matrix:
  fma_per_clock: {fp64: 16, tf32: 128, fp16: 256, bf16: 256, int8: 512, int4: 1024}
  sparse_dtypes: [tf32, fp16, bf16, int8, int4]
vector: {fma_per_clock: {fp64: 32, fp32: 64, fp16: 256, bf16: 128}}
l2: {capacity: 40 MiB, bytes_per_clock: 5120}
shared: {capacity: 164 KiB}
threads: {warps_per_core: 64, blocks_per_core: 32}
sources:
  architecture: NVIDIA A100 whitepaper, pp. 33-43
