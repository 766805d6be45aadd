"""Keeps a rival's process off the network."""

import os
import socket
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

LOOKUPS = ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr", "getnameinfo")
SENDERS = ("connect", "connect_ex", "sendto", "sendmsg")
# These modules resolve names or connect in C, bypassing the socket module.
NATIVE_NETWORKING = ("aiodns", "pycares", "uvloop")


def forbid_network() -> None:
    """From now on, a connection or a name lookup ends the process before it is attempted."""
    for name in LOOKUPS:
        setattr(socket, name, _refusal(name))
    for name in SENDERS:
        setattr(socket.socket, name, _refusal(name))
    for name in NATIVE_NETWORKING:
        sys.modules[name] = None  # type: ignore[assignment]  # None makes the import fail.


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **_options: object) -> NoReturn:
        traceback.print_stack()
        print(f"The benchmark is offline, and refused {name}{arguments}.", file=sys.stderr)
        sys.stderr.flush()
        # The process exits, because an exception could be caught and the call tried again.
        os._exit(1)

    return refuse
