"""Rebuilds the shipped weights. Run `python -m training --help`."""
