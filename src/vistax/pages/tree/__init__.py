"""The page on which a person explores a taxonomy."""
