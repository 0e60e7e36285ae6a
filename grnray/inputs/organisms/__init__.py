"""What `--organism` brings: a prior, a list of factors and the names of the genes."""
