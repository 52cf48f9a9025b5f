import pytest


@pytest.fixture(params=["numpy", "numba"])
def loops(request, monkeypatch):
    """Runs a test once on numpy alone and once with the compiled loops."""
    if request.param == "numba":
        pytest.importorskip("numba")
    monkeypatch.setenv("SVM_FROM_THEORY_NUMBA", "1" if request.param == "numba" else "0")
    from svm_from_theory.solvers.fast.loops import choose_loops

    chosen = choose_loops(1)
    assert chosen.is_compiled == (request.param == "numba")
    return chosen
