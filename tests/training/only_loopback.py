"""Ends the process before it reaches any address but loopback, or starts the shell through which verifiers downloads.

It exits rather than raises, since a library may catch the error and carry on.
"""

import os
import sys


def watch(event, given):
    is_remote = (event == "socket.connect" and given[1][0] != "127.0.0.1") or (
        event == "socket.getaddrinfo" and given[0] not in ("127.0.0.1", b"127.0.0.1")
    )
    if is_remote or (event == "subprocess.Popen" and given[0] == "sh"):
        print("Refused:", event, given[:2], file=sys.__stderr__, flush=True)
        os._exit(70)


sys.addaudithook(watch)
