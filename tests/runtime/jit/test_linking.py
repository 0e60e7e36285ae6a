import re

from grnray.runtime.jit.compiled import kernel


def test_a_kernel_shares_no_callee_with_other_kernels():
    source = """
@kernel
def branching(n):  # too recursive to be inlined
    return 1 if n < 2 else branching(n - 1) * branching(n - 2) + 1

@kernel
def middle(n):
    return branching(n)

@kernel
def caller(n):
    return middle(n) + branching(n + 1)
"""
    kernels = {"kernel": kernel, "__name__": __name__}
    exec(source, kernels)  # without a file they are not cached, and their code can be inspected
    assert kernels["caller"](3) == 3 + 7
    [code] = kernels["caller"].inspect_llvm().values()
    assert re.findall(r"^define (\w+) .*9branching", code, re.MULTILINE) == ["internal"]
