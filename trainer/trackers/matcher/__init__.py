"""The default tracker: it scores the mentions that the finder proposes, in their context."""
