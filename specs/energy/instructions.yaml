# Shapes are M x N x K. An instruction reads MK + KN operands, and reads and writes MN accumulators.
# Tables list them by `generation`: NVIDIA's in their order, then other vendors'.
schema_version: 1
instructions:
  - {name: FFMA, generation: 1, shape: 1x1x1, copies: 32, operand_bytes: 4, matrix: false,
     hardware: CUDA cores, source: one multiply-add in each lane of a warp}
  - {name: HMMA, generation: 4, shape: 16x8x16, operand_bytes: 2, hardware: Ampere on,
     source: PTX ISA (mma.sync)}
  - {name: WGMMA, generation: 5, shape: 64x256x16, operand_bytes: 2, hardware: Hopper,
     source: PTX ISA (wgmma)}
  - {name: MMA.884, generation: 2, shape: 8x8x4, copies: 4, operand_bytes: 2, hardware: Volta,
     source: PTX ISA (mma)}
  - {name: MMA.1688, generation: 3, shape: 16x8x8, operand_bytes: 2, hardware: Turing,
     source: PTX ISA (mma.sync)}
  - {name: TCGEN05, generation: 6, shape: 128x256x16, operand_bytes: 2, hardware: Blackwell,
     accumulator: tensor memory, source: PTX ISA (tcgen05.mma for one block)}
  - {name: MFMA, generation: 7, shape: 32x32x8, operand_bytes: 2, hardware: CDNA 3,
     source: AMD matrix instruction calculator}
  - {name: CUBE, generation: 8, shape: 16x16x16, operand_bytes: 2, hardware: Ascend,
     accumulator: L0C, source: Ascend C development kit (one cube step)}
