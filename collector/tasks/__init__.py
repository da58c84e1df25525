"""Workers' side of the app: submissions, leases, and each kind of work."""
