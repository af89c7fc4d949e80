"""The five papers, on one harness. All but `plan` needs the `studies` extra."""
