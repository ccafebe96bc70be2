schema_version: 1
extends: cuda
architecture: Turing
target: sm_75
pipeline: synchronous
matrix:
  per_core: 8
  instruction: MMA.1688
  last_triton: "3.2"
  fma_per_clock: {fp16: 64, int8: 128, int4: 256}
vector: {fma_per_clock: {fp64: 2, fp32: 64, fp16: 128}}
shared: {capacity: 64 KiB, reserved: 0, granule: 256}
threads: {warps_per_core: 32, blocks_per_core: 16}
unconfirmed:
  shared.bytes_per_clock: measured on V100, A100 and H100 only
