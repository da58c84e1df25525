"""What keeps collected language good: checks, gold questions, verdicts, flags and coverage."""
