"""What a researcher does about a person: finds, blocks, reinstates or erases them."""
