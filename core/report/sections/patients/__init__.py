"""Who was studied, and what is known of them."""
