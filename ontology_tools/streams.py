"""The standard streams of this process."""

import os
from typing import TextIO


def discard(stream: TextIO) -> None:
    """Point it at the null device. What it still holds then cannot fail the flush with which Python ends."""
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, stream.fileno())
    os.close(nothing)
