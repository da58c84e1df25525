"""The researchers' pages of user studies, a blueprint for each tab."""
