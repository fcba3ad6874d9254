"""One reader for each file format. Each returns blocks of lines, and leaves the rest to assembly."""
