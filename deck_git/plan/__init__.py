"""The plan artifact, its digest and its contract."""
