"""Times cauce beside its peers."""
