# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does a label slow a false story among 2,000 people?
#
# It needs `pip install networkx`. Only those who wake with the story in their feed cost a call. The
# design follows no paper. The story, personas and prompts are model-written, and models that play
# people are no evidence of what people do.
python: social-feed.py
seeds: 10
params:
  model: ollama/qwen2.5:7b
  personas: { file: ../data/personas.csv } # dealt out at random, so many people share each
  people: 2000
  awake: 0.05 # the share who read their feed in an hour
  length: 12 # hours
grid:
  labelled: [false, true]
primary: { measure: reach, axis: labelled }
limits: { calls: 15000 }
