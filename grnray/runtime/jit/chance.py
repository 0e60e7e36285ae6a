"""Random draws for kernels."""

from numpy.random import Generator

from grnray.runtime.jit.compiled import kernel


@kernel
def draw(count: int, rng: Generator) -> int:
    """A uniform whole number below `count`. `rng.integers` is far slower to compile and to call."""
    return int(rng.random() * count)
