"""What several rules need to know about steps and hosts. There is no rule here."""
