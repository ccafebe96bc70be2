# Shapes are M x N x K. An instruction reads MK + KN operands, and reads and writes MN accumulators.
schema_version: 1
instructions:
  - {name: FFMA, shape: 1x1x1, copies: 32, operand_bytes: 4, matrix: false, hardware: CUDA cores,
     source: one multiply-add in each lane of a warp}
  - {name: HMMA, shape: 16x8x16, operand_bytes: 2, hardware: Ampere on, source: PTX ISA (mma.sync)}
  - {name: WGMMA, shape: 64x256x16, operand_bytes: 2, hardware: Hopper, source: PTX ISA (wgmma)}
  - {name: MMA.884, shape: 8x8x4, copies: 4, operand_bytes: 2, hardware: Volta, source: PTX ISA (mma)}
  - {name: MMA.1688, shape: 16x8x8, operand_bytes: 2, hardware: Turing, source: PTX ISA (mma.sync)}
  - {name: TCGEN05, shape: 128x256x16, operand_bytes: 2, hardware: Blackwell,
     source: PTX ISA (tcgen05.mma for one block)}
  - {name: MFMA, shape: 32x32x8, operand_bytes: 2, hardware: CDNA 3,
     source: AMD matrix instruction calculator}
  - {name: CUBE, shape: 16x16x16, operand_bytes: 2, hardware: Ascend,
     source: Ascend C development kit (one cube step)}
