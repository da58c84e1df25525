"""The researchers' pages of user studies, a blueprint for each tab."""

from collector.dashboard.studies import misread, overview, results, transcripts

BLUEPRINTS = [area.blueprint for area in (overview, results, transcripts, misread)]
