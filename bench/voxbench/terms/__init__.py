"""Checks of key terms: bench/key-terms."""
