"""The engines: what decides the plan and writes the cells."""
