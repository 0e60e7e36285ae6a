"""How kernels are compiled: once, cached on disk, with IEEE results unless they opt out."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher
from numba.extending import typeof_impl

from grnray.runtime.jit import kernel_cache
from grnray.runtime.jit.linking import Body, Entry

F = TypeVar("F", bound=Callable[..., object])

_REORDER = {"reassoc", "contract", "arcp", "nsz"}  # NaN and infinity keep their meaning


class _Kernel(CPUDispatcher):
    """What Python calls. Other kernels call its `body`."""

    body: CPUDispatcher


@typeof_impl.register(_Kernel)
def _seen_from_a_kernel(called: _Kernel, _: object) -> Any:
    return numba.typeof(called.body)


def _compile(function: F, **options: Any) -> F:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    body = numba.njit(  # type: ignore[call-overload]
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        pipeline_class=Body,
        **options,
    )(function)
    called = _Kernel(function, {}, {"nopython": True}, cast(Any, partial(Entry, body)))
    called.body = body
    kernel_cache.keep(called)
    kernel_cache.keep(body, is_body=True)
    return cast(F, called)


def kernel(function: F) -> F:
    """Compile a function whose arithmetic runs exactly as written."""
    return _compile(function)


def inlined(function: F) -> F:
    """Paste a thin layer into the kernels that call it, which saves compiling it on its own."""
    return cast(F, numba.njit(inline="always")(function))


def vector_kernel(function: F) -> F:
    """Compile a function whose sums may be reordered, which lets its loops vectorise."""
    return _compile(function, fastmath=_REORDER)
