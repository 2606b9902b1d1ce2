"""Measuring analyses and language models against gold corpora."""
