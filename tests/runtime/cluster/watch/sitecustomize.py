"""On PYTHONPATH, this makes every Python process record and refuse any address beyond loopback."""

import os
import sys
from pathlib import Path

LOG = Path(os.environ["WATCH_LOG"])


def watch(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else "localhost"
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0] or "localhost"
    else:
        return
    if host not in ("localhost", "::1") and not str(host).startswith("127."):
        with LOG.open("a") as log:
            log.write(f"outside {event} {host!r} {sys.argv[0]}\n")
        raise OSError(f"{host} is beyond loopback")


with LOG.open("a") as log:
    log.write("watching\n")
sys.addaudithook(watch)
