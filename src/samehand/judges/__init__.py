"""Judges: anything that scores a passage from 0 to 10 against a voice."""
