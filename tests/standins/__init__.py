"""Local servers that keep state and enforce the platforms' documented rules, over real HTTP."""
