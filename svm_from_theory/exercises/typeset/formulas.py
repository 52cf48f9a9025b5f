"""A parsed formula as ASCII, as MathML, which browsers draw with no script, and as Typst."""

import re
from functools import lru_cache
from html import escape

from svm_from_theory.exercises.typeset.maths import Node

_BEFORE_A_SIGN = ("relation", "operator", "comma", "space")


def _is_sign(items: tuple[Node, ...], i: int) -> bool:
    """Whether item i is a + or − with no left operand."""
    return items[i].ascii in ("+", "-") and (
        i == 0 or items[i - 1].kind in _BEFORE_A_SIGN or items[i - 1].symbol in ("(", "[", "{")
    )


@lru_cache(maxsize=4096)
def to_ascii(node: Node) -> str:
    r"""The formula on one line.

    >>> from svm_from_theory.exercises.typeset.maths import parse
    >>> to_ascii(parse(r"\frac{1}{2}\|w\|^2 + C\sum_i \xi_i \ge -1"))
    '(1/2) ||w||^2 + C sum_i xi_i >= -1'
    """
    if node.kind == "row":
        return (
            "".join(_ascii_item(node.children, i) for i in range(len(node.children)))
            .replace("  ", " ")
            .strip()
        )
    parts = [to_ascii(child) for child in node.children]
    tight = [part if re.fullmatch(r"[\w.]+|sqrt\(\w+\)|\|\|w\|\|", part) else f"({part})" for part in parts]
    match node.kind:
        case "script":
            return parts[0] + "".join(mark + part for mark, part in zip(node.symbol, tight[1:], strict=True))
        case "frac":
            return "/".join(tight)
        case "sqrt" | "binom":
            return f"{node.kind}({', '.join(parts)})"
        case "fenced":
            return "".join(parts)
        case "matrix":
            return "[" + "; ".join(", ".join(map(to_ascii, row.children)) for row in node.children) + "]"
    return node.ascii


def _ascii_item(items: tuple[Node, ...], i: int) -> str:
    item, text = items[i], to_ascii(items[i])
    if item.kind in ("relation", "operator"):
        return text if _is_sign(items, i) else f" {text} "
    following = items[i + 1] if i + 1 < len(items) else Node("space")
    multiplied = following.kind not in (*_BEFORE_A_SIGN, "bracket") or following.ascii in ("sum", "(")
    if item.kind == "frac" and i > 0 and items[i - 1].ascii == "/":
        return f"({text})"
    if item.kind == "frac" and multiplied and following.ascii != ".":
        return f"({text}) "
    joins = item.kind != "number" and text[-1:].isalnum() and to_ascii(following)[:1].isalnum()
    return text + " " * (item.kind == "comma" or joins)


def to_mathml(node: Node) -> str:
    """The content of a <math> element."""
    parts, symbol = [to_mathml(child) for child in node.children], escape(node.symbol)
    match node.kind:
        case "row":
            signs = (_is_sign(node.children, i) for i in range(len(parts)))
            tight = '<mo lspace="0" rspace="0">'
            parts = [p.replace("<mo>", tight) if sign else p for p, sign in zip(parts, signs, strict=True)]
            return f"<mrow>{''.join(parts)}</mrow>"
        case "script" | "frac" | "sqrt":
            tag = {"_": "msub", "^": "msup", "_^": "msubsup"}.get(node.symbol, f"m{node.kind}")
            return f"<{tag}>{''.join(parts)}</{tag}>"
        case "binom":
            return f'<mrow><mo>(</mo><mfrac linethickness="0">{"".join(parts)}</mfrac><mo>)</mo></mrow>'
        case "fenced":
            opening, closing = (escape(node.children[i].symbol.strip(".")) for i in (0, 2))
            return f"<mrow><mo>{opening}</mo>{parts[1]}<mo>{closing}</mo></mrow>"
        case "matrix":
            rows = (
                "".join(f"<mtd>{to_mathml(cell)}</mtd>" for cell in row.children) for row in node.children
            )
            return f"<mrow><mo>(</mo><mtable><mtr>{'</mtr><mtr>'.join(rows)}</mtr></mtable><mo>)</mo></mrow>"
        case "space":
            return f'<mspace width="{"1em" if symbol == "quad" else "0.17em"}"></mspace>'
        case "bracket":
            return f'<mo stretchy="false" lspace="0" rspace="0">{symbol}</mo>'
        case "word":
            return f'<mo lspace="0.1em" rspace="0.1em">{symbol}</mo>'
        case "text":
            return f"<mtext>{symbol.replace(' ', '&#160;')}</mtext>"
    tag = {"number": "mn", "letter": "mi"}.get(node.kind, "mo")
    return f"<{tag}>{symbol}</{tag}>"


def to_typst(node: Node) -> str:
    """The content of a Typst equation. Punctuation is escaped, since Typst gives most of it a meaning."""
    parts = [to_typst(child) for child in node.children]
    match node.kind:
        case "row":
            return " ".join(parts) or '""'
        case "script":
            places = {"_": "b", "^": "t"}
            scripts = (f"{places[mark]}: {part}" for mark, part in zip(node.symbol, parts[1:], strict=True))
            return f"attach({parts[0]}, {', '.join(scripts)})"
        case "frac" | "sqrt" | "binom":
            return f"{node.kind}({', '.join(parts)})"
        case "fenced":
            opening, closing = (node.children[i].symbol.strip(".") for i in (0, 2))
            return "lr({} {} {})".format(opening and f"\\{opening}", parts[1], closing and f"\\{closing}")
        case "matrix":
            return "mat(" + "; ".join(", ".join(map(to_typst, row.children)) for row in node.children) + ")"
        case "word":
            return f'op("{node.symbol}")'
        case "text":
            return f'"{node.symbol}"'
        case "number" | "space":
            return node.symbol
    if node.symbol in "|‖/":
        return f'class("normal", \\{node.symbol})'
    return node.symbol if node.symbol.isalpha() or not node.symbol.isascii() else f"\\{node.symbol}"
