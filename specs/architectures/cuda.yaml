# What every NVIDIA GPU shares.
schema_version: 1
core_name: SM
matrix: {name: tensor core, per_core: 4, instruction: HMMA}
vector: {name: CUDA cores, per_core: 1, exponentials_per_clock: 16}
shared: {name: shared memory, bytes_per_clock: 128, reserved: 1024, granule: 128}
threads: {warp_size: 32, registers_per_core: 65536}
# A plausible family for cuBLAS, each tried in both orientations. An assumption of the model.
library_tiles: [128x256, 128x128, 64x256, 64x128, 64x64, 32x128, 32x64, 32x32, 16x128, 16x64]
sources:
  limits: cuda_occupancy.h of CUDA 13.0; arch_traits.h of NVIDIA/cccl
  shared_bandwidth: measured by RRZE-HPC/gpu-benches
  exponentials: the CUDA programming guide's table of instruction throughput
  links: stas00/ml-engineering, network chapter
