"""Where a logged run went on a map, from its bumps and wheel counts alone."""
