# A what-if chip: hwperf matmul 16x28672x4096 --hw examples/h100-double-bandwidth.yaml
schema_version: 1
name: H100, twice the bandwidth
extends: H100
dram: {bandwidth: 6.7 TB/s}
