"""Mistakes in how a solver moves. One answer cannot show them: that takes its steps, or a second run."""

from svm_from_theory.crosscheck.mistakes.detector import Cause

IN_STEPS = (
    Cause(
        "stopped_early",
        "Your solver stopped early. Its steps may well be right.",
        "Run it longer, and stop on the KKT conditions or the duality gap, not on a count. SMO with a random "
        "partner can need hundreds of idle passes. With a QP solver, tighten its tolerances.",
    ),
    Cause(
        "constant_step",
        "The step never shrinks, so the descent circles the optimum however long it runs.",
        "The hinge has a corner, where the subgradient does not fade. Let the step fall, as 1/t or "
        "1/sqrt(t), or average the iterates.",
    ),
    Cause(
        "pair_selection_stalls",
        "SMO halts although a pair could still move: it never chooses that pair.",
        "When the chosen pair makes no progress, try the other free multipliers and then all the rest. Or "
        "take the pair that violates the KKT conditions most, which can always move.",
    ),
    Cause(
        "stale_error_cache",
        "Some cached errors are out of date.",
        "A step changes f at every point. Refresh every E[k] = f(x[k]) - y[k] after it, with the new bias, "
        "or compute E where it is needed.",
    ),
    Cause(
        "error_from_sign",
        "The error is computed from the predicted label, or from f cut to a whole number.",
        "E = f(x) - y takes the decision value itself, not its sign or its int().",
    ),
    Cause(
        "bound_test_without_tolerance",
        "A multiplier that is a rounding error away from its bound counts as free.",
        "After each step, set a multiplier within about 1e-12 * C of 0 or C to that bound exactly.",
    ),
    Cause(
        "bias_from_last_pair",
        "SMO's running threshold was kept as the bias.",
        "It suits the last pair only. At the end, compute b afresh as the mean of y - sum(alpha y k) over "
        "the free support vectors, or the middle of the interval that the KKT conditions leave.",
    ),
    Cause(
        "bias_update_wrong",
        "SMO's update of the bias is wrong, so its test of the KKT conditions misleads it.",
        "b1 = b - E_i - y_i (new alpha_i - old) K_ii - y_j (new alpha_j - old) K_ij, with E_i from before "
        "the step. b2 has E_j, K_ij and K_jj in their places.",
    ),
    Cause(
        "bias_wrong",
        "The bias does not follow from the multipliers, which are right.",
        "Take the mean of y - sum(alpha y k) over the free support vectors (0 < alpha < C, with a "
        "tolerance), where each sum runs over all the support vectors.",
    ),
    Cause(
        "bias_left_out",
        "The multipliers are right, but the prediction has no bias.",
        "Compute b as the mean of y - sum(alpha y k) over the free support vectors, and add it to f.",
    ),
    Cause(
        "bias_outside_label",
        "The margin test leaves the bias outside the product with the label.",
        "Test y * (w.x + b) >= 1, with the brackets around both terms.",
    ),
    Cause(
        "regulariser_gradient_wrong",
        "The gradient of the penalty is not a positive multiple of w.",
        "The gradient of |w|^2/2 is the vector w itself, not its length or its sum. Every step has it, "
        "whichever side of the margin its point is on.",
    ),
    Cause(
        "loss_gradient_wrong",
        "The gradient of the hinge loss is wrong.",
        "For a point inside the margin it is -y x, so a descent adds a multiple of y x to w.",
    ),
    Cause(
        "bias_gradient_wrong",
        "The bias moves the wrong way.",
        "With f = w.x + b a point inside the margin adds eta y to b. With f = w.x - b it subtracts that. "
        "Use one of the two in the test, the update and the prediction.",
    ),
    Cause(
        "bias_discarded",
        "The bias is trained, and then not kept.",
        "Store the last b with w, and add it when predicting.",
    ),
    Cause(
        "prediction_differs",
        "It predicts with another f than it trains.",
        "Use one f, with one sign of b, in the margin test and the prediction. A positive f is the class +1.",
    ),
    Cause(
        "margin_test_wrong",
        "The test for a point inside the margin is wrong.",
        "A point has a hinge loss if y * f(x) < 1, with the same f that predicts.",
    ),
    Cause(
        "objective_drifts",
        "The balance of penalty and loss changes from step to step, so no one objective is minimised.",
        "Let the step size multiply the whole gradient, keep lambda fixed, and average the loss over all the "
        "points of a batch, not only those inside the margin.",
    ),
    Cause(
        "step_too_large",
        "The step is too long.",
        "Shorten it, or standardise the features.",
    ),
    Cause(
        "least_step_too_large",
        "SMO gives up on steps that are small, although the multipliers are small too.",
        "Large features make alpha tiny. Compare a step with the size of alpha, not with a fixed number.",
    ),
    Cause(
        "wrong_step",
        "A step is wrong. We have no name for its cause, but this is the line that made it.",
        "Work that step by hand on the points below, and compare.",
    ),
    Cause(
        "does_not_finish",
        "The solver does not finish.",
        "Stop on the KKT conditions with a tolerance, and bound every loop. If it is only slow, allow more "
        "seconds.",
    ),
    Cause(
        "gives_no_answer",
        "The solver fails, or its answer is unusable.",
        "Look at the line or the value named. It may assume too much, such as a free support vector.",
    ),
)
