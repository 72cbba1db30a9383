"""Test data for the redaction of personal data."""
