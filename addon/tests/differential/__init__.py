"""The same API calls on stock Cinder and with the add-on, and the differences that are meant."""
