"""An autograder zip for Gradescope, on the same engine."""
