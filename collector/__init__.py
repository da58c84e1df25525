"""The web app: collects and validates language, and hosts chats."""
