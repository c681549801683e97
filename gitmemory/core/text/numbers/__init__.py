"""Numbers in prose: which are sums of money, which are measurements, and which only name or set something."""
