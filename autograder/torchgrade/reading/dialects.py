"""Code that runs in students' notebooks, rewritten as Python 3.11."""

import re
from collections.abc import Iterator

# These magics run the code after them in the notebook's own namespace.
WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|(?<![^\s=])%time[ \t]+")
FIELD = r"\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
F_STRING = re.compile(rf"""\b(fr?|rf)(["'])(?!\2\2)((?:(?!\2)(?:\\.|{{{{|{FIELD}|[^{{\n]))*+)\2""")
ESCAPE = re.compile(r"""(["'])\\([nt])\1""")


def spellings(source: str) -> Iterator[str]:
    """The cell as it is, then without IPython's syntax, then without Python 3.12's."""
    yield source
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    source = WRAPPING_MAGIC.sub("", source)
    yield TransformerManager().transform_cell(source)
    if (older := F_STRING.sub(_older_f_string, source)) != source:
        yield TransformerManager().transform_cell(older)


def _older_f_string(string: re.Match[str]) -> str:
    """From Python 3.12, a field may hold a backslash or the quote that is around it."""
    prefix, quote, body = string.groups()
    older = re.sub(FIELD, lambda field: ESCAPE.sub(_as_call, field[0]), body)
    return (
        string[0] if quote not in body and older == body else prefix + older.join([quote * 3] * 2)
    )


def _as_call(escape: re.Match[str]) -> str:
    return "chr(10)" if escape[2] == "n" else "chr(9)"
