"""A study's model as a bundle for the pipeline. A hybrid needs only the trainer."""
