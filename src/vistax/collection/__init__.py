"""From a user's folders and tables to rows of images: found, decoded, screened and split."""
