"""Find the first wrong line of an argument with a slip that is found in print, and repair the result."""

from random import Random

from svm_from_theory.exercises import Choice, Exercise, Part
from svm_from_theory.exercises.library._arguments import SLIPS


def draw(rng: Random) -> Exercise:
    slip = rng.choice(list(SLIPS))
    argument = None
    while argument is None:
        argument = SLIPS[slip](rng, slip)
    line, why = argument.faults[slip]
    return Exercise(
        "Find the mistake",
        [
            *argument.setting,
            "The argument below makes one mistake. Later lines may build on it.",
            *(f"Line {number}. {text}" for number, text in enumerate(argument.lines, 1)),
        ],
        [
            Part(
                "line",
                "In which line is the mistake?",
                Choice(line, options=range(1, len(argument.lines) + 1)),
            ),
            argument.repair,
        ],
        hints=[
            "The arithmetic is right throughout. Compare each formula and each reason with its definition.",
            "Work the second part yourself first, without looking at the lines.",
        ],
        steps=[f"The mistake is in line {line}. {why}", *argument.steps],
    )
