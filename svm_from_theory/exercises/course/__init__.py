"""An assignment from plan to gradebook. `svm-from-theory exercises` is its interface."""
