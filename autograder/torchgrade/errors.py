"""Errors that are shown to people as one message, without a traceback."""


class UserError(Exception):
    """Something that the person at the keyboard can put right. The message says how."""


class Unreadable(Exception):
    """A submitted file is not a notebook of this lab. The message gives the cause."""


class Fault(Exception):
    """Something of ours failed, so the notebook gets the status `error` and no score."""
