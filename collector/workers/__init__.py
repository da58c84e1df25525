"""What a researcher does about a worker: finds, blocks, reinstates or erases them."""
