"""The modules that only `pt2scope try` starts."""
