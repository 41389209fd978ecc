"""t-SNE, UMAP and PCA, and the search for their best setting."""
