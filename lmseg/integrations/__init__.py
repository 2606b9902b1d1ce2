"""Thin adapters. Each imports its library only when it is imported itself."""
