schema_version: 1
name: Ascend 910B3
extends: ascend-a2
cores: 20
clock: 1800 MHz
matrix:
  published: {fp16: 313 TFLOP/s}
l2: {capacity: 192 MiB, bytes_per_clock: 2200}
unconfirmed:
  l2.bytes_per_clock: 110 a cube core; sources give 3.2 to 5.2 TB/s in all
  matrix.published: commonly quoted; no data sheet was found
