"""The default ranker: a choice model over the evidence, learned one visit at a time."""
