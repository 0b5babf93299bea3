"""Timings of the package beside its peers. Run `python -m benchmarks`."""
