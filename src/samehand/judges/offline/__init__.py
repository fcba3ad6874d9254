"""The keyless judge: stylometry with weights that ship in the package."""
