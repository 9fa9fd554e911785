"""The scenario that uses the collection from outside the checkout."""
