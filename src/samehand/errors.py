"""The errors that samehand raises on purpose. Each message names the cause and the mend."""


class SamehandError(Exception):
    """Base of every deliberate error."""


class InputError(SamehandError, ValueError):
    """Bad usage or input. The command line exits with 2."""


class NoVerdictError(SamehandError):
    """A judge failed, or the instrument is not fit to give a verdict. Exit 3."""


class WaitingError(SamehandError):
    """Questions are waiting in packets for an answer from outside. Exit 4."""
