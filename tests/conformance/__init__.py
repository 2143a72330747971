"""Holds every op in the registry to PyTorch, bit for bit and refusal for refusal."""
