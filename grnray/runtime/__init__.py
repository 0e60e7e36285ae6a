"""Where and how pieces of work run: the runner, checkpoints, Ray and compiled kernels."""
