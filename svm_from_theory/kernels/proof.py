"""Why a kernel is valid: a tree of closure rules (K4)."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, repr=False)
class Proof:
    """One step of a construction: `formula` follows from `premises` by `rule`, if the rule `applies`.

    A proof that fails says nothing against the kernel: 2k − k is valid, but not by these rules.
    """

    formula: str
    rule: str
    applies: bool
    premises: tuple["Proof", ...] = ()

    @property
    def holds(self) -> bool:
        """Whether every step is within the rules."""
        return not self.gaps

    @property
    def gaps(self) -> tuple["Proof", ...]:
        """The steps that no rule covers."""
        return tuple(step for _, step in self._walk(0) if not step.applies)

    def _walk(self, depth: int) -> Iterator[tuple[int, "Proof"]]:
        yield depth, self
        for premise in self.premises:
            yield from premise._walk(depth + 1)

    def __str__(self) -> str:
        lines = [
            f"{'  ' * depth}{step.formula}: {'' if step.applies else 'NO RULE: '}{step.rule}"
            for depth, step in self._walk(1)
        ]
        return "\n".join(["Proved by construction" if self.holds else "Not proved by construction", *lines])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"
