class Error(Exception):
    """A request was refused, the model has failed, or a result file cannot be read."""

    __module__ = "tickwork"


class Crash(Error):
    """The model's process has ended without finishing its run."""

    __module__ = "tickwork"


class PartialRunWarning(UserWarning):
    """Runs that did not reach their end were left out of the results."""

    __module__ = "tickwork"
