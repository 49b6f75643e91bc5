# Endpoints and plugins for compose.yaml; see docs/models.md. Keys go in keys.env, beside this file.
endpoints: {}
plugins: []
