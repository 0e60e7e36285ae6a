import pytest

from tests.driving import python

DURING_A_KERNEL = """
import os, signal, sys, threading, time
from collections import namedtuple
import numpy as np
from grnray.runtime.cluster.signals import sigterm_as_interrupt
from grnray.runtime.jit.compiled import kernel

Turns = namedtuple("Turns", "count")

@kernel
def spin(turns):
    x = 0.0
    for _ in range(turns):
        x = np.cos(x)
    return Turns(x)

spin(1)
signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs inherit it ignored
with sigterm_as_interrupt():
    try:
        threading.Timer(0.02, os.kill, [os.getpid(), int(sys.argv[1])]).start()
        spin(20_000_000)
        for _ in range(1000):
            time.sleep(0.01)
    except KeyboardInterrupt:
        print("stopped")
"""


@pytest.mark.parametrize(("number", "status"), [(2, 0), (15, 143)])
def test_a_signal_during_a_kernel_that_returns_a_named_tuple_is_no_crash(number, status):
    done = python("-c", DURING_A_KERNEL, number)
    assert (done.returncode, done.stdout) == (status, "stopped\n"), done.stderr


BETWEEN_KERNELS = """
import os, signal, threading
from collections import namedtuple
import numpy as np
from grnray.runtime.cluster.signals import sigterm_as_interrupt
from grnray.runtime.jit.compiled import kernel

Draw = namedtuple("Draw", "value")

@kernel
def draws(rng):
    return Draw(Draw(rng.random())), 1

draws(rng := np.random.default_rng(0))
signal.signal(signal.SIGINT, signal.default_int_handler)
with sigterm_as_interrupt():
    signal.signal(signal.SIGALRM, signal.getsignal(signal.SIGINT))
    for _ in range(60):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.002)
            while True:
                assert draws(rng)[0].value.value < 1
        except (KeyboardInterrupt, SystemError):
            pass
"""


def test_a_signal_while_arguments_and_results_are_converted_is_no_crash():
    done = python("-c", BETWEEN_KERNELS)
    assert done.returncode == 0, done.stderr
