"""How kernels are compiled: cached on disk, with arithmetic that runs exactly as written.

No kernel may use `fastmath`. numba copies a callee into each caller and optimises it again there,
and a process runs whichever copy it loaded first. If LLVM were free to reorder or fuse operations,
rounding would depend on what the cache held and on what a worker had done before. Under IEEE rules
all copies give the same bytes. `arithmetic` spells out the reordering and fusing that pay.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

from grnray.runtime.jit.kernel_cache import cached

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    """Without the GIL, checkpoints are written and locks renewed while a kernel runs."""
    return cast(F, cached(function, nogil=True, fastmath=False, error_model="numpy"))


def inlined(function: F) -> F:
    """Paste a thin layer into the kernels that call it, which saves compiling it on its own."""
    return cast(F, numba.njit(inline="always")(function))
