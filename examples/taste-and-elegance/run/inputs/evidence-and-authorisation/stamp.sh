echo stamped >> NOTES.md
