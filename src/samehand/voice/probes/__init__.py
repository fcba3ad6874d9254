"""The built-in probes. Each is data for the one runner."""
