"""Arithmetic that an admin writes in the catalogue. Every value is a float, so no formula can grow large."""

import ast
import math
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from simpleeval import DEFAULT_OPERATORS, SimpleEval

MAX_CHARACTERS = 400
MAX_TERMS = 150
"""Keeps the evaluator's recursion shallow."""
MAX_RESULT = 1e30

_FUNCTIONS = {"min": min, "max": max, "abs": abs, "ceil": lambda number: float(math.ceil(round(number, 9)))}
"""`ceil` rounds first, as 100 * 1.1 is a hair above 110 in binary."""
_OPERATORS: dict[type[ast.AST], object] = {
    ast.Add: operator.add,
    ast.Mult: operator.mul,
    ast.Pow: math.pow,
    **{
        sign: DEFAULT_OPERATORS[sign]
        for sign in (ast.Sub, ast.Div, ast.USub, ast.Not, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
    },
}
_PLAIN_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.And, ast.Or, *_OPERATORS)
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)?")


class FormulaError(Exception):
    """A sound formula that has no value for one project's numbers."""


@dataclass(frozen=True)
class Formula:
    text: str
    names: frozenset[str] = field(compare=False)
    """What it reads: facts, steps, and sums over lines such as `asphalt.cost`."""
    tree: ast.AST = field(compare=False, repr=False)

    def value(self, numbers: Mapping[str, float]) -> float:
        try:
            result = float(SimpleEval(_OPERATORS, _FUNCTIONS, numbers).eval(self.text, self.tree))
        except ZeroDivisionError:
            raise FormulaError(f"`{self.text}` divides by zero: {self.filled(numbers)}") from None
        except (OverflowError, ValueError):
            result = math.nan
        if not abs(result) < MAX_RESULT:
            raise FormulaError(f"`{self.text}` has no usable value: {self.filled(numbers)}")
        return result

    @property
    def printed(self) -> str:
        """With the signs that the rest of a packet uses."""
        return re.sub(r" ?\* ?", " x ", self.text.replace("**", "^"))

    def filled(self, numbers: Mapping[str, float]) -> str:
        """The formula with a number in place of each name."""
        return _NAME.sub(
            lambda name: shown(numbers[name[0]]) if name[0] in self.names else name[0], self.printed
        )


def shown(number: float) -> str:
    """Enough digits to redo the sum by hand. No thousands separator, as commas part arguments."""
    return f"{number:.2f}".removesuffix(".00") if abs(number) >= 1000 else f"{number:.6g}"


def parse_formula(written: object) -> Formula:
    """Raises `ValueError`, which pydantic reports with the place."""
    if not isinstance(written, str):
        raise ValueError("a formula is one line of text, such as `0.1 * asphalt.cost`")
    text = " ".join(written.split())
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the formula is over {MAX_CHARACTERS} characters long; split it into `steps`")
    checker = _Checker()
    try:
        tree: ast.AST = ast.parse(text, mode="eval").body
        if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > MAX_TERMS:
            raise ValueError(f"the formula has over {MAX_TERMS} terms; split it into `steps`")
        tree = checker.visit(tree)
    except (SyntaxError, RecursionError, MemoryError, OverflowError):
        raise ValueError(f"`{text}` is not a formula; check its brackets, and write 12% as 0.12") from None
    return Formula(text, frozenset(checker.names), tree)


class _Checker(ast.NodeTransformer):
    """Refuses all but arithmetic, and makes `asphalt.cost` one name so that no attribute is looked up."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Constant(value=int() | float() as number):
                return ast.Constant(float(number))
            case ast.Name() | ast.Attribute(value=ast.Name()):
                self.names.add(name := ast.unparse(node))
                return ast.Name(name)
            case ast.Call(func=ast.Name(id=name), keywords=[]) if name in _FUNCTIONS:
                if not node.args or (len(node.args) > 1) != (name in ("min", "max")):
                    raise ValueError(
                        "`min` and `max` take two numbers or more, and `abs` and `ceil` take one"
                    )
                return ast.Call(node.func, [self.visit(argument) for argument in node.args], [])  # type: ignore[misc]
        if not isinstance(node, _PLAIN_SYNTAX):
            raise ValueError(
                f"`{ast.unparse(node) or type(node).__name__}` is not allowed in a formula; use numbers, "
                "names, + - * / **, comparisons, and, or, not, if-else, min, max, abs and ceil"
            )
        return self.generic_visit(node)
