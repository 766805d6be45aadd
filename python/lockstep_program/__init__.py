"""Starts the `lockstep` program that the wheel carries.

This is a package of its own, because importing `lockstep` loads pandas, which takes longer than
most commands do.
"""

import os
import signal
import ssl
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # The wheel's OpenSSL looks for certificate authorities where Debian keeps them. Python knows
    # where this system does.
    if authorities := ssl.get_default_verify_paths().cafile:
        os.environ.setdefault("SSL_CERT_FILE", authorities)
    os.environ.setdefault("LOCKSTEP_PYTHON", sys.executable)
    # Python ignores these, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "lockstep", ["lockstep", *sys.argv[1:]])
