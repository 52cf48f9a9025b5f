"""Every detector, by the part of the answer that it explains. To add a mistake, list it here."""

from svm_from_theory.crosscheck.mistakes import in_alpha, in_bias, in_kernel
from svm_from_theory.crosscheck.mistakes.detector import Mistake
from svm_from_theory.crosscheck.mistakes.in_relatives import IN_RELATIVES
from svm_from_theory.crosscheck.mistakes.in_steps import IN_STEPS

IN_FORM = (in_alpha.signed_alpha,)
IN_ALPHA = (
    in_alpha.missing_half,
    in_alpha.primal_without_half,
    in_alpha.equality_dropped,
    in_alpha.bias_penalised,
    in_alpha.other_bias,
    in_alpha.labels_missing_from_q,
    in_alpha.inner_for_outer,
    in_alpha.labels_zero_one,
    in_alpha.squared_hinge,
    in_alpha.upper_bound_dropped,
    in_alpha.wrong_c,
    in_alpha.linear_term_sign,
    in_alpha.infeasible_start,
    in_alpha.threshold_too_high,
    in_kernel.wrong_kernel,
    in_kernel.single_precision_kernel,
)
IN_SCALE = (in_bias.not_canonical,)
IN_W = (in_bias.w_without_labels, in_bias.labels_swapped, in_bias.w_from_free_only)
IN_BIAS = (
    in_bias.bias_over_all_support,
    in_bias.bias_over_all_points,
    in_bias.bias_from_bounded,
    in_bias.bias_from_extremes,
    in_bias.bias_from_linear_w,
    in_bias.bias_from_signs,
    in_bias.bias_sign,
)
CAUSES = {
    cause.name: cause for cause in (*IN_FORM, *IN_ALPHA, *IN_SCALE, *IN_W, *IN_BIAS, *IN_RELATIVES, *IN_STEPS)
}


def named(name: str, evidence: str, part: str = "alpha") -> Mistake:
    """The mistake with this public name, for a caller with evidence of its own about α or about w."""
    return CAUSES[name].mistake(evidence, part)
