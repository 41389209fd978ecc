"""Lightning modules, losses, schedules and logging."""
