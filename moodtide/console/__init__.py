"""The operator's web console, its JSON API, and the weekly report."""
