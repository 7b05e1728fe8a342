"""Floor plans: reading, making and measuring them."""
