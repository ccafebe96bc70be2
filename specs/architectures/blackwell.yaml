schema_version: 1
extends: hopper
architecture: Blackwell
target: sm_100
pipeline: tensor-memory
matrix:
  instruction: TCGEN05
  fma_per_clock: {fp64: 16, tf32: 512, fp16: 1024, bf16: 1024, fp8: 2048, int8: 2048, fp4: 4096}
  sparse_dtypes: [tf32, fp16, bf16, fp8, int8, fp4]
vector: {fma_per_clock: {fp16: 128, bf16: 128}}
accumulator: {name: tensor memory, capacity: 256 KiB}
attention: trtllm  # as SGLang chooses
sources:
  architecture: NVIDIA Blackwell technical brief, Table 3; Blackwell Tuning Guide; PTX ISA
  l2_bandwidth: null
