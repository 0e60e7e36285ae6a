"""Sources of evidence that need no search: regulons, matched cells and correlation."""
