schema_version: 1
extends: cuda
architecture: Volta
target: sm_70
pipeline: synchronous
matrix: {per_core: 8, instruction: MMA.884, last_triton: "3.2", fma_per_clock: {fp16: 64}}
vector: {fma_per_clock: {fp64: 32, fp32: 64, fp16: 128}}
shared: {capacity: 96 KiB, reserved: 0, granule: 256}
threads: {warps_per_core: 64, blocks_per_core: 32}
