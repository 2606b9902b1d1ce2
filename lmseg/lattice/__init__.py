"""The lattice of word+tag edges over a text's units: building it, and searching it."""
