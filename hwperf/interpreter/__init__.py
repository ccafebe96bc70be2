"""Runs a kernel's TTIR with numpy, many programs at a time.

Every value is an array whose first axis is the program, and whose other axes are the block's. An
axis along which a value does not vary has length 1, and numpy broadcasts it.

Triton has an interpreter of its own, which runs the kernel's Python source one program at a time.
This one runs what the real compiler made of that source. So it has the compiler's checks and
types, bf16 and libdevice included, and can skip whatever does not decide an address.
"""
