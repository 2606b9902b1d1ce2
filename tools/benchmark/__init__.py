"""Speed, accuracy and memory beside other analyzers. See `__main__`."""
