"""What the commands do, as functions. They write reports, so they lie above `report` and not in `audit`."""
