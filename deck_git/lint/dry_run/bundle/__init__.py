"""What prepare puts in the bundle, against what the scenarios take from it."""
