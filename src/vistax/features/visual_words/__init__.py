"""Features made of SIFT descriptors: their vocabularies, spatial pyramids and VLAD."""
