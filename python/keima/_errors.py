class Error(Exception):
    """A failure, such as a file that cannot be read. Its message names the cause and the place."""


class UsageError(Error, ValueError):
    """A wrong argument or setting, or an illegal move."""


# Tracebacks then show the names that users catch.
Error.__module__ = UsageError.__module__ = "keima"
