"""Auto-encoders, NSGA-II and manifold methods."""
