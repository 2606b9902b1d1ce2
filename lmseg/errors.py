"""The errors that lmseg raises for bad input."""


class LmsegError(ValueError):
    """A fault in the user's text, files or arguments, worded for the user."""


class ModelError(LmsegError):
    """A model file that cannot be used, or that lacks what was asked of it."""


class NoPathError(LmsegError):
    """A lattice in which no sequence of edges covers the whole text."""
