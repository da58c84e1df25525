"""Writing dialogues: a worker says in their own words what a schema asks for."""
