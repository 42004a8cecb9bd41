"""The classifier for embeddings: `cosine` and two Gaussian kernels, weighed on held-out images."""
