"""The model's tasks: routes, planning, authoring, suggestions and triage."""
