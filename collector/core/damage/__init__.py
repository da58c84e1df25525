"""One damaged row spoils nothing else.

`cells.py` checks each value as it is read, and gives an `Unreadable` for a bad one, so only code
that uses that value fails. `finding.py` names the rows. `leaving_out.py` runs a page, an export or
a chore again without them. Whatever moves money just fails, since a missing row could mislead it.
"""
