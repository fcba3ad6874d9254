"""samehand inside the tools that users already have. See docs/integrations.md."""
