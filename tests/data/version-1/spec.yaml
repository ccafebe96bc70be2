schema_version: 1
name: Stored chip
aliases: [Stored]
architecture: Hopper
core_name: SM
cores: 100
clock: 1.6 GHz
target: sm_90
pipeline: warpgroup
power: 500 W
flop_energy: 2 pJ
matrix:
  name: tensor core
  per_core: 4
  fma_per_clock: {fp64: 32, bf16: 512}
  clock: 1.5 GHz
  full_clock_dtypes: [fp64]
  sparse_dtypes: [bf16]
  instruction: WGMMA
  published: {bf16: 600 TFLOP/s}
  mismatch: rounded down
vector: {name: CUDA cores, per_core: 1, fma_per_clock: {fp32: 128}}
dram: {name: HBM3, capacity: 80 GiB, bandwidth: 3 TB/s}
l2: {capacity: 50 MiB, bytes_per_clock: 4900}
shared: {name: shared memory, capacity: 228 KiB, bytes_per_clock: 128, reserved: 1024, granule: 128 B}
threads:
  warp_size: 32
  warps_per_core: 64
  blocks_per_core: 32
  registers_per_core: 65536
  per_block: 1024
  registers_per_thread: 255
  register_granule: 256
  register_partitions: 4
  max_block: [1024, 1024, 64]
  max_grid: [2147483647, 65535, 65535]
accumulator: {name: TMEM, capacity: 256 KiB}
operand_buffers: [{name: L0A, capacity: 64 KiB}]
library_tiles: [128x256, 64x64]
library_group: 8
link: {name: NVLink, bandwidth: 450 GB/s, topology: switch, ranks: 8, reduces: true}
network: {name: InfiniBand, bandwidth: 400 Gb/s}
sources: {product: made up for the tests}
unconfirmed: {dram.bandwidth: made up}
