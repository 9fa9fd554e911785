"""Faults at seeded moments of a roll, and the same four invariants after each."""
