"""Makes each kernel call its own copies of other kernels, so that its result is its own.

numba copies a callee into every caller and optimises it again there, which may reorder its sums.
The copies share one name, and all callers would run whichever the process loaded first. Rounding
would then depend on what a worker had done before.

A kernel is compiled once, as a `Body` without machine code, since only copies of it ever run.
Python calls a copy through an `Entry`. Large bodies are copied in only after their caller has been
optimised. All three save much compiling.
"""

from copy import copy
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.environment import Environment

_LARGE = 60
"""A kernel with this many basic blocks is far too large to be inlined into a caller."""


def _is_large(library: Any) -> bool:
    functions = library._get_module_for_linking().functions
    own = (function for function in functions if function.name.startswith("_ZN6grnray"))
    return sum(1 for function in own for _ in function.blocks) > _LARGE


class _Library(JITCodeLibrary):
    def __init__(self, context: Any, function: Any, runs: bool) -> None:
        super().__init__(context.codegen(), function.__qualname__)
        self.enable_object_caching()
        self._runs = runs
        self._late: dict[Any, None] = {}

    def add_linking_library(self, library: Any) -> None:
        if self._runs or library in self._late or _is_large(library):
            self._late[library] = None
        else:
            super().add_linking_library(library)

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        for library in self._late:
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # a copy, in which callers can still merge duplicates
        self._finalized = False
        for function in self._final_module.functions:
            if not self._runs and not function.is_declaration:
                function.linkage = Linkage.available_externally
            elif function.linkage == Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = Linkage.internal
        super()._finalize_final_module()


class Body(Compiler):
    """numba's usual pipeline, with a library that keeps its callees to itself."""

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Library(self.state.targetctx, func, runs=False)
        return super().compile_extra(func)


class Entry(Compiler):
    """Wraps a body in the code that unpacks Python's objects and lets go of the GIL."""

    def __init__(self, body: Any, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._body = body

    def compile_extra(self, func: Any) -> Any:
        context, signature = self.state.targetctx, tuple(self.state.args)
        self._body.compile(signature)
        body, library = self._body.overloads[signature], _Library(context, func, runs=True)
        library.add_linking_library(body.library)
        wrapper = copy(body.fndesc)
        wrapper.env_name += "_entry"  # its constants are not among those cached with the body
        constants = Environment.from_fndesc(wrapper)
        with context.push_code_library(library):
            # Without the GIL, checkpoints are written and locks renewed while a kernel runs.
            context.create_cpython_wrapper(library, wrapper, constants, None, release_gil=True)
        entry = context.get_executable(library, wrapper, constants)
        return body._replace(
            library=library, fndesc=wrapper, environment=constants, entry_point=entry, metadata={}
        )
