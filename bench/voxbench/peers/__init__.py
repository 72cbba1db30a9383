"""Parakeet on other engines. Each runs three exported graphs; the features and the search loop are NumPy."""

GRAPHS = ("encoder", "predictor", "joint")
