"""One reader for each file format. Each returns blocks of lines, which assembly makes prose."""
