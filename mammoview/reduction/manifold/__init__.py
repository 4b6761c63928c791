"""PCA and the manifold paper's reducers."""
