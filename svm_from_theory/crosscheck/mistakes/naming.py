"""Run the detectors on a wrong answer and weigh what they find."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svm_from_theory._arrays import ROUNDING
from svm_from_theory.crosscheck.answers.case import DRIFT, Case
from svm_from_theory.crosscheck.mistakes.bias_rules import NOISE, BiasFindings, exact_rules, read_bias
from svm_from_theory.crosscheck.mistakes.catalogue import IN_ALPHA, IN_FORM, IN_SCALE, IN_W
from svm_from_theory.crosscheck.mistakes.changed import Changed
from svm_from_theory.crosscheck.mistakes.detector import Clue, Detector, Mistake
from svm_from_theory.crosscheck.mistakes.neighbours import nearest_neighbour
from svm_from_theory.errors import InvalidInputError
from svm_from_theory.kkt.lenient import Fit
from svm_from_theory.solution import Solution

# A wrong problem explains an answer only if it leaves at most this share of the true problem's violation.
_EXPLAINS = 0.5
# The wrong problem may itself have been solved loosely, to DRIFT·tol, if that leaves only this share.
_EXPLAINS_LOOSELY = 0.05
# An answer inside the tolerance is still wrong if a wrong problem leaves only this share.
_EXPLAINS_EXACTLY = 1e-3
# Of two causes, one that fits this many times more closely is the cause.
_CLOSER = 100


@dataclass(frozen=True)
class _Match:
    mistake: Mistake
    miss: float
    fitted: bool
    fit: Fit | None = None
    doubtful: bool = False


@dataclass(frozen=True)
class Findings:
    """The mistakes that the answer shows, and the `suspects` that fit it but would take more to show.

    They are `ambiguous` if several compete for one symptom. `meant` is the case with the multipliers that
    were meant. `w_follows` and `bias_follows` say whether those parts follow from the author's own α or w.
    """

    mistakes: tuple[Mistake, ...] = ()
    ambiguous: bool = False
    suspects: tuple[str, ...] = ()
    meant: Case | None = None
    w_follows: bool = True
    bias_follows: bool | None = True


def name_mistakes(case: Case) -> Findings:
    """Every recognised mistake in an answer that has failed, stage by stage."""
    in_form = _matches(IN_FORM, case)
    if in_form and case.answer.alpha is not None:  # Go on with the multipliers that were meant.
        alpha = replace(case.answer.alpha, values=np.abs(case.answer.alpha.values))
        case = replace(case, answer=replace(case.answer, alpha=alpha))
    answer = case.answer

    causes, suspects = _in_optimum(case)
    culprit = causes[0].fit if causes else None
    w_follows = _w_follows(case, culprit)
    in_w = [] if w_follows else _matches(IN_W, case)

    bias = BiasFindings(True)
    names = {match.mistake.name for match in causes}
    if "labels_swapped" in names:
        bias = BiasFindings(None)
    elif answer.bias is not None and "not_canonical" not in names:  # There it was scaled along with w.
        bias = read_bias(case, culprit)
        if causes and culprit is None and not bias.mistakes:  # It may suit the problem that was solved.
            bias = BiasFindings(bias.follows or None)
    return Findings(
        (*(match.mistake for match in (*in_form, *causes, *in_w)), *bias.mistakes),
        max(map(len, (causes, in_w, bias.mistakes))) > 1,
        (*suspects, *bias.suspects),
        case,
        w_follows,
        bias.follows,
    )


def _in_optimum(case: Case) -> tuple[list[_Match], list[str]]:
    """Why α, or without one w, is not optimal: the causes or, failing those, the suspects."""
    primal = case.answer.alpha is None
    if ("w" if primal else "alpha") not in case.faults:
        return [], []
    assert case.own is not None
    if primal and (in_w := _matches(IN_W, case)):
        return in_w, []
    allowed = min(case.tol, _EXPLAINS * case.own.violation) if not case.passes(case.own) else case.tol
    loosely = min(DRIFT * case.tol, _EXPLAINS_LOOSELY * case.own.violation)
    # A w has so few entries that it may come that close to a wrong problem by chance.
    matches = _matches(IN_ALPHA, case, allowed, allowed if primal else max(allowed, loosely))
    if case.is_zero:  # It is near the optimum for any small C. Only an α at a usual one says which.
        telling = case.answer.alpha is not None and case.answer.alpha.values.any()
        matches = [match for match in matches if match.fit is None or (telling and not match.fitted)]
    causes = _best([match for match in matches if not match.doubtful], case.tol)
    tied = {"equality_dropped", "bias_penalised"}
    if case.answer.bias is not None and tied <= {match.mistake.name for match in causes}:
        # A penalised bias is Σαy. Any other leaves only the fact that the equality is missing.
        b, alpha = case.answer.bias, case.answer.alpha
        total = b.values[0] if alpha is None else case.problem.y @ alpha.values
        slack = b.radius[0] + case.tol + (0 if alpha is None else alpha.radius.sum())
        excluded = (
            "equality_dropped" if b.values[0] and abs(b.values[0] - total) <= slack else "bias_penalised"
        )
        causes = [match for match in causes if match.mistake.name != excluded]
    if primal and (scaled := _matches(IN_SCALE, case)):
        return scaled + causes * (not case.problem.is_hard), []
    if causes:
        return causes, []
    suspects = [match.mistake.name for match in matches]
    if not case.is_zero and (neighbour := nearest_neighbour(case)):
        mistake, is_sure = neighbour
        if is_sure:
            return [_Match(mistake, 0.0, fitted=False)], []
        suspects.append(mistake.name)
    return [], list(dict.fromkeys([*suspects, *_in_steps(case)]))


def _in_steps(case: Case) -> list[str]:
    """The mistakes in a solver's steps that could have left this answer."""
    alpha = case.answer.alpha
    if alpha is None:
        return ["stopped_early", *["constant_step"] * (not case.is_zero)]
    if case.is_zero:
        return ["pair_selection_stalls", "threshold_too_high"]
    if case.broken_constraints == ("equality",):
        return ["equality_dropped"]
    # Ascent from α = 0 keeps the dual above 0. An answer below that was not on its way anywhere.
    if case.broken_constraints or Solution(case.problem, alpha.values).objective < 0:
        return []
    clearance = np.minimum(np.abs(alpha.values), np.abs(case.problem.upper - alpha.values))
    crumbs = np.any((clearance > 0) & (clearance < ROUNDING * alpha.values.max()))
    return ["stopped_early", "pair_selection_stalls", *["bound_test_without_tolerance"] * bool(crumbs)]


def _w_follows(case: Case, culprit: Fit | None) -> bool:
    """Whether w is Σαᵢyᵢxᵢ for the author's α, or what the problem that they solved makes of it."""
    alpha = case.answer.alpha
    if alpha is None or case.answer.w is None or "alpha" not in case.faults:
        return alpha is None or "w" not in case.faults
    factors = {1.0, 1.0 if culprit is None else culprit.dual.factor}
    return any(case.is_sum_of(factor * alpha.values) for factor in factors)


def near_misses(case: Case) -> Findings:
    """Mistakes in an answer that is inside the tolerance, but far closer to solving a wrong problem."""
    if case.own is None:
        return Findings()
    matches: list[_Match] = []
    if case.own.violation - 2 * case.own.rounding > NOISE:
        # A fitted parameter can absorb any small error.
        detectors = [d for d in IN_ALPHA if d.name not in ("single_precision_kernel", "threshold_too_high")]
        matches = _matches(detectors, case, allowed=_EXPLAINS_EXACTLY * case.own.violation)
        # Single precision is how good solvers work, so it is a mistake only where it changes the classifier.
        single = [d for d in IN_ALPHA if d.name == "single_precision_kernel"]
        if (found := _matches(single, case, allowed=_EXPLAINS * case.own.violation)) and _moves_f(case):
            matches += found
        matches = [match for match in matches if match.fit is not None and not match.doubtful]
    elif case.answer.bias is not None and case.problem.bias == "free":
        bias = float(case.answer.bias.values[0])
        if (error := case.bias_error(bias)) > NOISE + 10 * case.own.violation:
            rules = exact_rules(bias, case.own, _EXPLAINS_EXACTLY * error)
            return Findings(tuple(rules), len(rules) > 1, bias_follows=False)
    return Findings(tuple(match.mistake for match in matches), len(matches) > 1)


def _moves_f(case: Case) -> bool:
    """Whether no bias brings f within the tolerance of the optimum's at every training point."""
    optimum = case.reference.optimum
    if optimum is None or case.own is None:
        return False
    return bool(
        np.ptp(Solution(case.problem, case.own.alpha, 0.0).training_values - optimum.training_values) / 2
        > case.tol
    )


def _matches(
    detectors: Iterable[Detector], case: Case, if_fitted: float = 0, allowed: float = 0
) -> list[_Match]:
    """Each detector's best clue, if its wrong problem is solved to within `allowed`, or `if_fitted`."""
    matches, part = [], "w" if case.answer.alpha is None else "alpha"
    for detector in detectors:
        own: list[_Match] = []
        for clue in _clues(detector, case):
            if clue.fitted and (not if_fitted or any(not match.fitted for match in own)):
                continue
            try:
                fit = case.fit(clue.wrong) if isinstance(clue.wrong, Changed) else clue.wrong
            except InvalidInputError:  # The wrong kernel overflows, so nobody solved that problem.
                continue
            except ModuleNotFoundError:
                case.reference.untested.add(detector.name)
                continue
            if clue.wrong is None or (
                fit is not None and fit.violation <= (if_fitted if clue.fitted else allowed)
            ):
                miss = 0.0 if fit is None else fit.violation
                own.append(
                    _Match(detector.mistake(clue.evidence, part), miss, clue.fitted, fit, clue.doubtful)
                )
        if own:
            matches.append(min(own, key=lambda m: (m.doubtful, m.fitted, max(m.miss, allowed / _CLOSER))))
    return matches


def _clues(detector: Detector, case: Case) -> Iterator[Clue]:
    """A detector that meets a size limit or an overflow has found nothing more."""
    try:
        yield from detector.clues(case)
    except InvalidInputError:
        pass
    except ModuleNotFoundError:
        case.reference.untested.add(detector.name)


def _best(matches: list[_Match], tol: float) -> list[_Match]:
    """The causes that nothing else beats, closest first."""
    closest = min((match.miss for match in matches if match.fit is not None or match.miss), default=0.0)
    limit = max(min(_CLOSER * closest, max(tol, 2 * closest)), tol / _CLOSER, 1e-9)
    close = [match for match in matches if match.miss <= limit]
    plain = [match for match in matches if not match.fitted and match.miss <= tol]
    if any(not match.fitted and match.fit is not None for match in close) or not close:
        close = [match for match in close if not match.fitted]
    else:
        close += [match for match in plain if not any(match is other for other in close)]
    return sorted(close, key=lambda match: (max(match.miss, tol / _CLOSER), match.fitted))
