"""scikit-learn's own test_svm.py and test_sparse.py, from its installed copy, run on our estimators."""

import fnmatch
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import sklearn.svm

THEIRS = Path(sklearn.svm.__file__).parent / "tests"
# Other versions have other tests and data, on which an exception may not be needed.
LISTED_FOR = "1.9."

# These must still raise or warn, but the words are ours.
WORDING = [
    "test_negative_sample_weights_mask_all_samples",
    "test_negative_weights_svc_leave_just_one_label",
    "test_svc_nonfinite_params",
    "test_sparse_precomputed",
    "test_linear_svm_convergence_warnings",
]
# In older releases, the cases of this test whose optimum is w = 0 are named by their data sets.
OLDER_NAME = "test_n_iter_libsvm?dataset?-OneClassSVM*"
# These must fail. `swapped.one_expectation_lifted` has two more differences.
EXCEPTIONS = {
    "private: it writes to a private attribute": [
        "test_tweak_params",
        "test_svc_raises_error_internal_representation",
    ],
    "refused: a warning that probability=True is deprecated, which here it is not": [
        "test_probability_raises_futurewarning*",
        "test_svc_nusvc_probA_probB_deprecated*",
    ],
    "refused: a negative weight would silently count as zero": [
        "test_negative_weights_svc_leave_two_labels?partial-mask-label-1*",
        "test_negative_weight_equal_coeffs?partial-mask-label-1*",
    ],
    "refused: the optimum is w = 0, so its predictions would be rounding noise": [
        "test_n_iter_libsvm?[23]-OneClassSVM*",
        "test_n_iter_libsvm?4-NuSVC*",
        "test_sparse_oneclasssvm*-linear-X_train[02]*",
        "test_sparse_oneclasssvm*-poly-X_train0*",
    ],
    "refused: a fit whose kernel gives a 1 x 1 matrix for two points; it expects the error at predict": [
        "test_svr_errors"
    ],
    "refused: a warning that max_iter was too few, where one step is proved optimal": [
        "test_libsvm_convergence_warnings",
        "test_timeout*",
    ],
}


@pytest.mark.skipif(not (THEIRS / "test_svm.py").exists(), reason="this scikit-learn came without its tests")
def test_linear_svc_and_the_others_pass_but_for_the_exceptions(tmp_path):
    root, files = Path(__file__).parents[2], [THEIRS / "test_svm.py", THEIRS / "test_sparse.py"]
    environment = os.environ | {
        "OUTCOMES": str(tmp_path / "outcomes.json"),
        "ANY_WORDING": " ".join(WORDING),
        "PYTHONPATH": os.pathsep.join(
            filter(None, [os.environ.get("PYTHONPATH"), str(root / "tests/estimators")])
        ),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "",
    }
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    options = [
        "-c",
        "pytest.ini",
        "--rootdir",
        THEIRS,
        "--noconftest",
        "-p",
        "no:cacheprovider",
        "-p",
        "swapped",
    ]
    # The four kinds of sparse matrix become one on entry, so the slowest test needs only one of them.
    options += ["-k", "not (X_train and (lil_ or csr_matrix))", "-q", "--tb=line", "-W", "ignore"]
    command = [sys.executable, "-m", "pytest", *options, *files]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode in (0, 1), run.stdout + run.stderr
    outcomes = json.loads((tmp_path / "outcomes.json").read_text())
    excused = [pattern for patterns in EXCEPTIONS.values() for pattern in patterns]
    names = [name.partition("::")[2] for name in outcomes]
    failed = {name for name, outcome in zip(names, outcomes.values(), strict=True) if outcome == "failed"}
    matches = {pattern: fnmatch.filter(names, pattern) for pattern in excused}
    assert failed <= set().union(*matches.values(), fnmatch.filter(names, OLDER_NAME)), run.stdout
    if sklearn.__version__.startswith(LISTED_FOR):
        assert not [pattern for pattern, found in matches.items() if not found or set(found) - failed]
    assert list(outcomes.values()).count("passed") > 120
