"""One module for each paper. Its `run` yields the sections of its report."""
