"""The manual in docs/, as web pages beside the page."""
