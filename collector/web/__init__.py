"""What every request passes through: the server, proxies, guards and shared responses."""
