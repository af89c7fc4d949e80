"""The batch step, the drivers that feed it, and the jobs that follow it."""
