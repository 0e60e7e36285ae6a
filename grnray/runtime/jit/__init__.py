"""Support for compiled kernels: numba's options, their cache, and small shared kernels."""
