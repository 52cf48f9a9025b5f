"""A parser for the part of LaTeX's maths mode that exercises use, so that other formats can show it."""

import re
from functools import lru_cache
from typing import NamedTuple

from svm_from_theory.errors import InvalidInputError

_GREEK = (
    "alpha:α beta:β gamma:γ delta:δ epsilon:ϵ varepsilon:ε zeta:ζ eta:η theta:θ kappa:κ lambda:λ mu:μ nu:ν "
    "xi:ξ pi:π rho:ρ sigma:σ tau:τ phi:ϕ varphi:φ chi:χ psi:ψ omega:ω Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ "
    "Sigma:Σ Phi:Φ Psi:Ψ Omega:Ω ell:ℓ"
)
_FUNCTIONS = ("ln", "log", "exp", "min", "max", "tanh", "sin", "cos", "det")
# command → (the kind of node, Unicode, ASCII)
SYMBOLS = {
    **{name: ("letter", letter, name) for name, letter in re.findall(r"(\w+):(.)", _GREEK)},
    **{name: ("word", name, name) for name in _FUNCTIONS},
    **dict.fromkeys(("le", "leq"), ("relation", "≤", "<=")),
    **dict.fromkeys(("ge", "geq"), ("relation", "≥", ">=")),
    **dict.fromkeys(("ne", "neq"), ("relation", "≠", "!=")),
    **dict.fromkeys(("to", "rightarrow"), ("relation", "→", "->")),
    **dict.fromkeys(("dots", "ldots", "cdots"), ("letter", "…", "...")),
    **dict.fromkeys(("|", "lVert", "rVert"), ("letter", "‖", "||")),
    **dict.fromkeys((",", ";", " "), ("space", "thin", " ")),
    **dict.fromkeys(("quad", "qquad"), ("space", "quad", "   ")),
    "approx": ("relation", "≈", "~"),
    "in": ("relation", "∈", "in"),
    "mapsto": ("relation", "↦", "->"),
    "Rightarrow": ("relation", "⇒", "=>"),
    "cdot": ("operator", "⋅", "*"),
    "times": ("operator", "×", "x"),
    "pm": ("operator", "±", "+-"),
    "circ": ("operator", "∘", "o"),
    "sum": ("operator", "∑", "sum"),
    "prod": ("operator", "∏", "prod"),
    "top": ("letter", "⊤", "T"),
    "infty": ("letter", "∞", "inf"),
    "nabla": ("letter", "∇", "grad "),
    "partial": ("letter", "∂", "d"),
    "langle": ("bracket", "⟨", "<"),
    "rangle": ("bracket", "⟩", ">"),
    "lceil": ("bracket", "⌈", "ceil("),
    "rceil": ("bracket", "⌉", ")"),
    "{": ("bracket", "{", "{"),
    "}": ("bracket", "}", "}"),
    "%": ("letter", "%", "%"),
}
_CHARACTERS = {
    **{character: ("relation", character, character) for character in "=<>:"},
    **{character: ("bracket", character, character) for character in "()[]"},
    **{character: ("letter", character, character) for character in "|/.!'*"},
    **{character: ("comma", character, character) for character in ",;"},
    "+": ("operator", "+", "+"),
    "-": ("operator", "−", "-"),
}
_ARGUMENTS = {"frac": 2, "tfrac": 2, "dfrac": 2, "binom": 2, "sqrt": 1}
_TOKEN = re.compile(
    r"\\(?:text|mathrm|operatorname|mathbb|begin|end)\{[A-Za-z0-9 "
    r".,-]*\}|\\[A-Za-z]+|\\.|[0-9]+(?:\.[0-9]+)?|\S"
)
_ENDS = ("}", "&", r"\\", r"\end{pmatrix}", r"\right", "")


class Node(NamedTuple):
    """A symbol with its Unicode and ASCII spellings, or a construct with its `children`."""

    kind: str
    symbol: str = ""
    ascii: str = ""
    children: tuple["Node", ...] = ()


@lru_cache(maxsize=4096)
def parse(formula: str) -> Node:
    """The formula's tree. A command outside the subset is refused by name, in every output format."""
    parser = _Parser(formula)
    row = parser.row()
    parser.expect("")
    return row


class _Parser:
    def __init__(self, formula: str) -> None:
        self.formula, self.tokens = formula, ["", *_TOKEN.findall(formula)[::-1]]

    def refuse(self, token: str) -> InvalidInputError:
        return InvalidInputError(
            f"Cannot typeset {ascii(token) if token else 'the end'} in the formula {self.formula[:80]!a}. "
            "Check its braces, and keep to the LaTeX commands that docs/exercises.md lists."
        )

    def expect(self, token: str) -> None:
        if (found := self.tokens.pop()) != token:
            raise self.refuse(found)

    def row(self) -> Node:
        items = []
        while self.tokens[-1] not in _ENDS:
            base, scripts = self.atom(), {}
            while (mark := self.tokens[-1]) in ("_", "^") and mark not in scripts:
                self.tokens.pop()
                scripts[mark] = self.argument()
            marks = "".join(sorted(scripts, reverse=True))
            items.append(
                Node("script", marks, "", (base, *map(scripts.__getitem__, marks))) if marks else base
            )
        return Node("row", children=tuple(items))

    def argument(self) -> Node:
        if (token := self.tokens[-1])[:1].isdigit() and len(token) > 1:  # As in TeX, x^23 raises only the 2.
            self.tokens[-1:] = [*_TOKEN.findall(token[1:])[::-1], token[0]]
        return self.atom()

    def atom(self) -> Node:
        token = self.tokens.pop()
        name, _, inner = token[1:].rstrip("}").partition("{") if len(token) > 2 else (token[1:], "", "")
        if token == "{":
            row = self.row()
            self.expect("}")
            return row
        if token.isascii() and token[:1].isalnum():
            return Node("number" if token[0].isdigit() else "letter", token, token)
        if token in _CHARACTERS:
            return Node(*_CHARACTERS[token])
        if not token.startswith("\\"):
            raise self.refuse(token)
        if name in SYMBOLS:
            return Node(*SYMBOLS[name])
        if name in _ARGUMENTS:
            return Node(name[-4:] if "frac" in name else name, children=tuple(self.arguments(name)))
        if name in ("text", "mathrm", "operatorname") and inner:
            return Node("word" if name == "operatorname" else "text", inner, inner)
        if token == r"\mathbb{R}":
            return Node("letter", "ℝ", "R")
        if token == r"\begin{pmatrix}":
            return self.matrix()
        if name == "left":
            opening, row = self.atom(), self.row()
            self.expect(r"\right")
            return Node("fenced", children=(opening, row, self.atom()))
        raise self.refuse(token)

    def arguments(self, name: str) -> list[Node]:
        if self.tokens[-1] == "[":
            raise self.refuse(f"\\{name}[")
        return [self.argument() for _ in range(_ARGUMENTS[name])]

    def matrix(self) -> Node:
        rows: list[list[Node]] = [[self.row()]]
        while (separator := self.tokens[-1]) in ("&", r"\\"):
            self.tokens.pop()
            if separator != "&":
                rows.append([])
            rows[-1].append(self.row())
        self.expect(r"\end{pmatrix}")
        return Node("matrix", children=tuple(Node("row", children=tuple(row)) for row in rows))
