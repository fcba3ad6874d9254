"""Results and findings, written for people: terminal, HTML, Markdown, JUnit."""
