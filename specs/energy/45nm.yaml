schema_version: 1
name: 45 nm
multiply: 1.1 pJ  # fp16
add: 0.9 pJ  # fp32
register_access: 2 pJ
instruction: 50 pJ
source: Horowitz, ISSCC 2014, as tabulated by Jouppi et al., ISCA 2021
assumed:
  register_access: a third of the 6 pJ that a CPU instruction spends on its register file
  instruction: a round figure for one warp-wide instruction
