"""Places in a campaign, and the leases under which their workers hold tasks."""
