# Adds a host of Python episodes to compose.yaml; see docs/kubernetes.md.
x-caller: &caller
  networks: [default, python]
  environment:
    MURMUR_PYTHON_URLS: http://python:7418
    MURMUR_PYTHON_TOKEN: &token ${MURMUR_PYTHON_TOKEN:?choose a token for the Python host}

services:
  api: *caller
  worker: *caller

  # It runs users' code, so it has only its own token, and a network without Temporal or Ollama.
  python:
    image: ${MURMUR_PYTHON_IMAGE:?name an image such as python.Dockerfile makes}
    entrypoint: [murmur, serve, python]
    command: ${MURMUR_PYTHON_FILES:?name the image's files of episodes}
    networks: [python]
    restart: unless-stopped
    init: true
    read_only: true
    cap_drop: [ALL]
    tmpfs: [/tmp]
    stop_grace_period: 80s
    environment:
      HOME: /tmp
      MURMUR_HOST: 0.0.0.0
      MURMUR_TOKEN: *token
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen('http://127.0.0.1:7418/readyz')
      interval: 15s
      start_period: 300s

networks:
  python:
