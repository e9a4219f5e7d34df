"""Ctrl-C that ends a command promptly, whatever is running."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

EXIT_CODE = 128 + signal.SIGINT
GRACE_SECONDS = 1.0

_SHOW_CURSOR = b"\x1b[?25h\n"


@contextmanager
def stopping_at_ctrl_c() -> Iterator[None]:
    """The command gets a moment to tidy up. After that the process ends, which the warehouse survives like any crash.

    Python sees a signal only between its own instructions, so a solver or a compiler would otherwise run on.
    """
    is_pressed = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal is_pressed
        if not is_pressed:
            is_pressed = True
            sys.unraisablehook = lambda _: None
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, interrupt)
        receiver, sender = socket.socketpair()
        sender.setblocking(False)
        signal.set_wakeup_fd(sender.detach())
        threading.Thread(target=_end_soon_after_signal, args=[receiver], daemon=True).start()
    try:
        yield
    finally:
        if is_pressed:  # libraries report an interruption as errors of their own, or swallow it
            sys.exit(EXIT_CODE)


def _end_soon_after_signal(receiver: socket.socket) -> None:
    while signal.SIGINT not in receiver.recv(64):
        pass
    time.sleep(GRACE_SECONDS)
    if os.isatty(2):  # a progress bar hides it
        os.write(2, _SHOW_CURSOR)
    os._exit(EXIT_CODE)
