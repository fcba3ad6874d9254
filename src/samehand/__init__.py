"""A lab in which the judge is tested before its verdict counts."""
