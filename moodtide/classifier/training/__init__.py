"""Build, fit and export the hybrids. Needs the `train` extra."""
