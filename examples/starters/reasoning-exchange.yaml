# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Two models answer a question, read each other's reasoning, and answer again. Whose answers does
# a peer's reasoning fix, and whose does it break?
#
#   murmur plan reasoning-exchange.yaml    check this file, and count episodes and calls
#   murmur run reasoning-exchange.yaml     play it; run it again to resume
#   murmur report reasoning-exchange       tables, tests and figures
study: reasoning-exchange

# Multiple-choice questions with their answers. These are model-written examples.
items: ../data/questions.csv

# Replications of every item. All cells share the seeds, so comparisons are paired.
seeds: 1

# What every cell has in common. A model is endpoint/name; ollama and openai are built in.
# First: ollama pull qwen2.5:7b && ollama pull llama3.2
params:
  models: [ollama/qwen2.5:7b, ollama/llama3.2]
  models.server_defaults: false # sample alike on Ollama, vLLM and llama.cpp
  shuffle: true # the options come in a seeded order, so that no letter is favoured
  # A judge reads all the reasoning, and gives an answer of its own:
  # judge: { name: ollama/qwen2.5:7b, server_defaults: false }

# Every combination is a cell, and any parameter can be listed here. Add values or seeds and run
# again: only what is new is played.
grid:
  # self is the control, and is played even if it is not listed: a second look, with no peer.
  # answer_only shows the peer's letter alone, and misleading has the peer argue for a wrong option on purpose.
  exchange: [reasoning, self]

# Name the test that the experiment is for, before it runs. The rest is then labelled exploratory.
# primary: { measure: correct, axis: exchange }

# The sweep pauses when it reaches a limit. Raise it and run again to go on.
limits: { calls: 5000 }
