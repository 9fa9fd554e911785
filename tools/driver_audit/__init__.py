"""Goes through Cinder's volume drivers for what a backup must hold of its volume: see docs/drivers.md."""
