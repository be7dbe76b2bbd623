"""What surrounds the pages: the access gate and the navigation."""
