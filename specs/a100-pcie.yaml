schema_version: 1
name: A100 PCIe 80GB
aliases: [A100 PCIe, A100 80GB PCIe]
extends: A100
power: 300 W
dram: {bandwidth: 1935 GB/s}
link: {name: PCIe 4.0 x16, topology: pcie, bandwidth: 31 GB/s}
network: null
sources:
  product: second-hand, from gmasse/gpu-specs and stas00/ml-engineering
