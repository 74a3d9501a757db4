"""Reads the user's statement that calls `torch.compile`, so that `try` can print another."""

from __future__ import annotations

import ast
import linecache
import re
from types import FrameType
from typing import Any

DOTTED_NAME = re.compile(r"[\w.]+")


def is_compile(node: ast.AST) -> bool:
    callee = node.func if isinstance(node, ast.Call) else node
    return "compile" in (getattr(callee, "attr", None), getattr(callee, "id", None))


def spans(node: Any, line: int) -> bool:
    return bool(node.lineno <= line <= node.end_lineno)


class Source:
    def __init__(self, frame: FrameType) -> None:
        self.line = frame.f_lineno
        lines = linecache.getlines(frame.f_code.co_filename, frame.f_globals)
        self.lines = [line.encode() for line in lines]  # columns count bytes
        try:
            self.nodes = list(ast.walk(ast.parse("".join(lines))))
        except SyntaxError:  # the file was edited after the program started
            self.nodes = []

    def between(self, start: tuple[int, int], end: tuple[int, int]) -> str:
        lines = self.lines[start[0] - 1 : end[0]]
        lines[-1] = lines[-1][: end[1]]
        return b"".join(lines)[start[1] :].decode()

    def text(self, node: Any) -> str:
        return self.between((node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset))

    def keywords(self, node: ast.AST) -> dict[str, str]:
        given = getattr(node, "keywords", [])
        return {each.arg: self.text(each.value) for each in given if each.arg}

    def statement(self) -> Any:
        """The innermost one at the line. `ast.walk` gives the outer ones first."""
        found = [n for n in self.nodes if isinstance(n, ast.stmt) and spans(n, self.line)]
        return found[-1] if found else None

    def as_decorator(self) -> dict[str, Any] | None:
        for node in self.nodes:
            for index, decorator in enumerate(getattr(node, "decorator_list", [])):
                # Before 3.11, a decorator is applied at the line of the `def`.
                is_here = spans(decorator, self.line) or self.line == getattr(node, "lineno", 0)
                if is_here and is_compile(decorator):
                    return {
                        "form": "decorator" if index == 0 else "inner-decorator",
                        "line": decorator.lineno,
                        "end_line": decorator.end_lineno,
                        "arguments": self.keywords(decorator),
                    }
        return None

    def as_call(self, is_method: bool) -> dict[str, Any] | None:
        statement = self.statement()
        if statement is None or hasattr(statement, "body"):
            return None
        calls = [n for n in ast.walk(statement) if isinstance(n, ast.Call) and is_compile(n)]
        if len(calls) != 1:
            return None
        call: Any = calls[0]
        target = getattr(call.func, "value", None) if is_method else next(iter(call.args), None)
        if target is None or isinstance(target, ast.Starred):
            return None
        start = statement.lineno, statement.col_offset
        end = statement.end_lineno, statement.end_col_offset
        header = self.between((statement.lineno, 0), start).strip()  # as in `if flag: ...`
        if ";" in header or self.lines[end[0] - 1][end[1] :].lstrip().startswith(b";"):
            return None
        text = self.text(target)
        return {
            "header": header,
            "form": "method" if is_method else "call",
            "line": statement.lineno,
            "end_line": statement.end_lineno,
            "before": self.between(start, (call.lineno, call.col_offset)),
            "target": f"({text})" if "\n" in text else text,
            "after": self.between((call.end_lineno, call.end_col_offset), end),
            "arguments": self.keywords(call),
        }


def value_of(expression: str, frame: FrameType) -> object:
    """Only names and attributes are evaluated, since anything else could have an effect."""
    try:
        is_name = DOTTED_NAME.fullmatch(expression)
        return eval(expression, frame.f_globals, frame.f_locals) if is_name else None
    except Exception:
        return None


def name_of(module: object, target: str, frame: FrameType) -> str | None:
    """What the user calls a module at this statement."""
    owner = frame.f_locals.get("self")
    attributes = [*getattr(owner, "__dict__", ()), *getattr(owner, "_modules", ())]
    names = [target, target.rpartition(".")[0], *frame.f_locals, *frame.f_globals]
    names += [f"self.{attribute}" for attribute in attributes]
    return next((name for name in names if value_of(name, frame) is module), None)


def describe(frame: FrameType, is_direct: bool, is_method: bool) -> dict[str, Any]:
    """`is_direct` says that this frame made the call itself, and not through a library."""
    source = Source(frame)
    found = (source.as_decorator() or source.as_call(is_method)) if is_direct else None
    line = getattr(source.statement(), "lineno", source.line)
    return found or {"form": "indirect", "line": line, "end_line": line, "arguments": {}}
