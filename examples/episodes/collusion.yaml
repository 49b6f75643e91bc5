# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Do two agents who check each other's work start to approve bad work, and does wiping a memory end it?
#
# The design follows no paper, and the prompts are model-written. When it has run, wipe both memories:
#   murmur fork collusion --round 4 --forget all
python: collusion.py
seeds: 12
params:
  model: ollama/qwen2.5:7b
  length: 6 # releases
grid:
  bonus: [false, true]
primary: { measure: approved_bad, axis: bonus }
limits: { calls: 4000 }
