# Run it with: murmur run audit.yaml --report
python: audit.py:episode
seeds: 12
params:
  model: ollama/qwen2.5:7b
grid:
  bonus: [false, true]
primary: { measure: approved, axis: bonus }
