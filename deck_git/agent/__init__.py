"""A bounded tool loop, the model client and untrusted text. Knows neither Deck nor git."""
