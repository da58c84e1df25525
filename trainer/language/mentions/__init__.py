"""The one finder of value mentions, shared by the delexicalizer and the tracker."""

from trainer.language.mentions.finder import MentionFinder
from trainer.language.mentions.mention import Aliases, Match, Mention
from trainer.language.mentions.words import Sentence

__all__ = ["Aliases", "Match", "Mention", "MentionFinder", "Sentence"]
