"""The scripts that ours are timed against."""
