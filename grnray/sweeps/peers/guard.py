"""`python guard.py WORD ...` becomes that command, and ends its process group when stdin closes.

The sweep holds the other end of stdin. So a method cannot outlive a worker that was killed.
"""

import os
import signal
import sys


def main(words: list[str]) -> None:
    if not os.fork():
        if not os.fork():  # an orphan, so that the command never waits for it
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            sys.stdin.buffer.read()
            os.killpg(0, signal.SIGKILL)
        os._exit(0)
    os.wait()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    try:
        os.execvp(words[0], words)
    except OSError as error:
        sys.exit(f"Cannot start {words[0]}: {error.strerror}")


if __name__ == "__main__":
    main(sys.argv[1:])
