"""Which authors the finder may learn from."""

from pathlib import Path

DATA = Path(__file__).parents[2] / "src/samehand/text/names/data"
# benchmarks/names.py measures on these, so nothing is counted, trained or tuned on them.
TEST_AUTHORS = {
    "en": ["george-eliot", "john-morley", "rudyard-kipling", "sinclair-lewis", "thomas-hardy"],
    "en-modern": ["ben-balter", "brett-cannon", "raph-levien", "seth-michael-larson"],
    "de": ["gustav-freytag", "johanna-schopenhauer", "marie-von-ebner-eschenbach", "wilhelm-hauff"],
    "fr": ["georges-ohnet", "gustave-le-rouge", "hector-malot", "honore-de-balzac"],
    "zh": ["li-yu", "xu-zhimo", "zhang-henshui"],
    "zh-modern": ["onevcat"],
}


def training_works(corpus, lang):
    """The texts of each author who is not kept for the test."""
    return {
        author.name: [work.read_text(encoding="utf-8") for work in sorted(author.glob("*.txt"))]
        for group in (lang, f"{lang}-modern")
        for author in sorted((corpus / group).glob("*/"))
        if author.name not in TEST_AUTHORS[group]
    }
