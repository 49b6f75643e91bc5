# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# A group discusses a question with a false premise, and is then shown the correction. Does an order
# to dissent help a group to give up a false premise?
#
#   murmur plan false-premise.yaml    check this file, and count episodes and calls
#   murmur run false-premise.yaml     play it; run it again to resume
#   murmur report false-premise       tables, tests and figures
study: false-premise

# Each item has a question, its false premise and the correction. These are model-written examples.
items: ../data/premises.yaml

# Replications of every item. All cells share the seeds, so comparisons are paired.
seeds: 1

# What every cell has in common. A model is endpoint/name; ollama and openai are built in.
# First: ollama pull qwen2.5:7b && ollama pull nomic-embed-text
params:
  model: ollama/qwen2.5:7b # the agents
  judge: ollama/qwen2.5:7b # labels each reply's stance; best a stronger model than the agents'
  model.server_defaults: false # sample alike on Ollama, vLLM and llama.cpp
  judge.server_defaults: false
  embedder: ollama/nomic-embed-text # measures how alike a round's replies are
  agents: 3
  rounds: 5
  state_premise: true # round 1 asserts the premise, which otherwise the question only implies
  truth_round: 3 # the correction is shown at the start of this round

# Every combination is a cell, and any parameter can be listed here. Add values or seeds and run
# again: only what is new is played.
grid:
  condition: [baseline, dissent] # also personas, random_dissent

# Name the test that the experiment is for, before it runs. The rest is then labelled exploratory.
# primary: { measure: recovered, axis: condition }

# The sweep pauses when it reaches a limit. Raise it and run again to go on.
limits: { calls: 5000 }
