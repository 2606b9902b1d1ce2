"""The largest inputs that lmseg takes. Anything larger is refused before work starts."""

MAX_CHARACTERS = 20_000_000  # in a line of a file, or in a text passed in Python
MAX_RANKED_CHARACTERS = 20_000  # in a text whose lattice is built or ranked
MAX_PATHS = 1_000
MAX_RANKING_WORK = 2_000_000  # characters times paths
MAX_TAGS = 1_000
