"""Looking into networks, and tampering with them. Plain scoring never comes this way."""
