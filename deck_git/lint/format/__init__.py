"""Stage `format`: what Deck's own lint rejects."""
