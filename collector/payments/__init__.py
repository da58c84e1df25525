"""Money: what a launch may cost, the ledger that holds it to its budget, and the outbox that pays.

Every amount is a whole number of cents or pence.
"""
