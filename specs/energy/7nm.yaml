schema_version: 1
name: 7 nm
multiply: 0.34 pJ  # fp16
add: 0.38 pJ  # fp32
register_access: 1.5 pJ
instruction: 21 pJ
source: Jouppi et al., ISCA 2021, Table 2
assumed:
  register_access: the 45 nm figure, scaled like an 8 KB SRAM (7.5 / 10)
  instruction: the 45 nm figure, scaled like an fp32 add (0.38 / 0.9)
