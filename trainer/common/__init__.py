"""Files, progress and wording, which every part uses. Needs no torch."""
