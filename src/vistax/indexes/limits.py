"""The numbers of categories at which the search changes its ways."""

MIN_CATEGORIES = 16  # below this, one pass of the flat classifier scores them all
MANY = 5000  # above this, the search curve has no cascade
# With fewer categories, a pretrained network takes a thousand times as long as classifying.
MIN_AFTER_NETWORK = 2000
