"""The one exception that means "bad input"."""


class InputError(ValueError):
    """What was given cannot be used. The message is one line that names the cause and the remedy.

    The command line prints it and exits with status 2.
    """
