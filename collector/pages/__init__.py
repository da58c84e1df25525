"""Workers' pages, whatever the kind of work: consent, tasks, drafts and the last page."""
