"""Tokens as bytes, in each of the output formats."""
