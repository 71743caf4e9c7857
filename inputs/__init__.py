"""The example manifest and its data, which `bootreport init` copies."""
