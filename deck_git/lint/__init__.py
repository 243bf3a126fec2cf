"""Rules, fixes and the effect of a change."""
