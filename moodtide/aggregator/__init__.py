"""The rules: who is escalated, and what is published. No I/O and no clock.

SciPy is imported whole, because it then loads each slow submodule only when that is first used.
"""
