"""From files to a study: the readers, the pooling of cells, and the choice of genes and scale."""
