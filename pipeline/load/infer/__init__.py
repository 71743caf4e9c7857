"""The guesses of `bootreport init`. They reach a run only as keys of the manifest."""
