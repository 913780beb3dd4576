"""Which plugins there are and what they declare. Nothing here writes, fetches or runs anything."""
