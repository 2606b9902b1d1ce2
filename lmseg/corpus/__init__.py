"""Gold corpora: reading them, and making evaluation sets from them."""
