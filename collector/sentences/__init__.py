"""From what a person wrote to a template: prompts, checks, verdicts, harvest and exports."""
