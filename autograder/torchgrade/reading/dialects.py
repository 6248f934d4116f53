"""Code that runs in students' notebooks, rewritten as Python 3.11."""

import re

# These magics run the code after them in the notebook's own namespace.
WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|(?<![^\s=])%time[ \t]+")
FIELD = r"\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
F_STRING = re.compile(rf"""\b(fr?|rf)(["'])(?!\2\2)((?:(?!\2)(?:\\.|{{{{|{FIELD}|[^{{\n]))*+)\2""")
ESCAPE = re.compile(r"""(["'])\\([nt])\1""")


def to_plain_python(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    source = F_STRING.sub(_older_f_string, WRAPPING_MAGIC.sub("", source))
    return TransformerManager().transform_cell(source)


def _older_f_string(string: re.Match[str]) -> str:
    """From Python 3.12, a field may hold a backslash or the quote that is around it."""
    prefix, quote, body = string.groups()
    older = re.sub(FIELD, lambda field: ESCAPE.sub(_as_call, field[0]), body)
    return (
        string[0] if quote not in body and older == body else prefix + older.join([quote * 3] * 2)
    )


def _as_call(escape: re.Match[str]) -> str:
    return "chr(10)" if escape[2] == "n" else "chr(9)"
