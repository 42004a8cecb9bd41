"""The numbers of categories at which the search changes its ways."""

MIN_CATEGORIES = 16  # below this, one pass of the flat classifier scores them all
MAX_SCANNED = 2000  # that a shortlist ranks one by one
# Confusion trials take time in proportion to the square of the categories. Above this number the
# search does without them, and its taxonomy is a k-means tree. Narrow trees are not tried either.
MANY = 5000
