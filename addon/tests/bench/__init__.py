"""The add-on's benchmarks, on a MariaDB of their own."""
