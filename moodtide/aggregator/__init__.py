"""The rules: who is escalated, and what is published. No I/O and no clock."""
