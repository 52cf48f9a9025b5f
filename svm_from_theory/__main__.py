"""`python -m svm_from_theory` is the same as `svm-from-theory`."""

from svm_from_theory.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
