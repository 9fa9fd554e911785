"""The day-2 scenario: its tests, and how they call the modules and break the cloud."""
