"""The benchmarks behind docs/speed.md. Every timed run is also checked for having done its job."""
