"""A cell as its top-level statements, each with the names that it binds and uses."""

import ast
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from torchgrade.errors import Unreadable
from torchgrade.reading.dialects import spellings

EVERY_NAME = "*"  # what `from m import *` and `from __future__ import f` bind
MOST_STATEMENTS = 20_000
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Statement:
    source: str
    shape: str  # equal for statements that differ only in layout and comments
    binds: frozenset[str]
    uses: frozenset[str]
    defines: str  # the name of a `def` or `class`
    is_unfinished: bool

    @property
    def holds_code(self) -> bool:
        return "Def(" in self.shape or "Lambda(" in self.shape

    def is_a_call_of(self, name: str) -> bool:
        return not self.holds_code and f"Call(func=Name(id={name!r}" in self.shape


@dataclass(frozen=True)
class ParsedCell:
    statements: tuple[Statement, ...] = ()
    syntax_error: str = ""
    has_magics: bool = False


@lru_cache(maxsize=512)  # a class hands in the lab's own cells again and again
def parse_cell(source: str) -> ParsedCell:
    with warnings.catch_warnings(action="ignore"):
        try:
            for python in spellings(source):
                try:
                    has_magics = python != source and "get_ipython()" in python
                    return ParsedCell(_split(python), has_magics=has_magics)
                except SyntaxError as error:
                    line = f" in the line `{error.text.strip()[:120]}`" if error.text else ""
                    problem = f"{error.msg[:200]}{line}"
        except (SyntaxError, ValueError, RuntimeError, MemoryError) as error:
            problem = f"Python cannot parse it ({type(error).__name__})"
    return ParsedCell(syntax_error=problem)


def refuse_too_many(statements: int) -> None:
    if statements > MOST_STATEMENTS:
        raise Unreadable(f"The notebook has more than {MOST_STATEMENTS:,} top-level statements.")


def _split(source: str) -> tuple[Statement, ...]:
    lines = source.encode().split(b"\n")  # the parser counts columns in bytes
    statements = []
    body = ast.parse(source).body
    refuse_too_many(len(body))
    for node in body:
        if isinstance(node, ast.Import):  # a missing package must not take the others with it
            imports = [ast.Import([name]) for name in node.names]
            statements += [_statement(one, f"{ast.unparse(one)}\n") for one in imports]
        else:
            statements.append(_statement(node, _segment(lines, node)))
    return tuple(statements)


def _segment(lines: list[bytes], node: ast.stmt) -> str:
    start = node.lineno - 1
    if decorators := getattr(node, "decorator_list", None):
        start = decorators[0].lineno - 1
        while not lines[start].lstrip().startswith(b"@"):
            start -= 1
    own = lines[start : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][node.col_offset :]
    return b"\n".join(own).decode() + "\n"


def _statement(node: ast.stmt, source: str) -> Statement:
    table = symtable.symtable(source, "<cell>", "exec")
    bound = {
        one.get_name() for one in table.get_symbols() if one.is_assigned() or one.is_imported()
    }
    return Statement(
        source=source,
        shape=ast.dump(node),
        binds=frozenset({*bound, *_also_changed(node)}),
        uses=frozenset(_globals_used(table)),
        defines=node.name if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else "",
        is_unfinished=_is_unfinished(node),
    )


def _globals_used(table: symtable.SymbolTable) -> Iterator[str]:
    in_function = isinstance(table, symtable.Function)
    for symbol in table.get_symbols():
        if symbol.is_referenced() and (symbol.is_global() or not in_function):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_used(child)


def _also_changed(node: ast.stmt) -> Iterator[str]:
    """What the symbol table misses, such as `CNN` in `CNN.forward = forward`."""
    match node:
        case ast.ImportFrom(module="__future__") | ast.ImportFrom(names=[ast.alias(name="*")]):
            yield EVERY_NAME
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target):
            while isinstance(target, ast.Attribute | ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id


def _is_unfinished(node: ast.stmt) -> bool:
    """Whether this does nothing but raise NotImplementedError."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        body = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
        return bool(body) and all(map(_is_unfinished, body))
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.dump(node)
