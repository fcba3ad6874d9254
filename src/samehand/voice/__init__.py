"""Is this passage by the same hand, and can the judge that says so be trusted?"""
