"""What one launch of anyone's Triton kernel does, how long it takes, and what is wrong with it.

Read the modules in the order that a launch meets them:

1. `driver` (or `npu_backend`) lets Triton compile, and `interception` catches the launch.
2. `kernel` holds the compiler's output, `call` the arguments, and `log` the distinct launches.
3. `sampler` runs the programs that `sampling` chooses. `faults` and `sectors` watch each access.
4. `footprints` and `caches` follow the sectors to DRAM. `paths` and `instructions` count the
   machine code, and `resources` and `vector_buffer` what a program needs of a core.
5. `tracing` gathers all those counts into the record that `trace` defines.
6. `model` turns the record into a time, by the formulas in `hwperf.model.programs`.
7. `advice`, `explain`, `tables` and `view` word the result.
"""
