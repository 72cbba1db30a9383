"""What transformers computes on its way to a transcript, under the names of voxmill's nodes.

A node is often several modules fused, so its result is taken where transformers hands it to the next module.
"""
