# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Agents play a repeated game, and only who observes whom varies. Does a group play a game better
# when its members see more of each other?
#
#   murmur plan network-games.yaml    check this file, and count episodes and calls
#   murmur run network-games.yaml     play it; run it again to resume
#   murmur report network-games       tables, tests and figures
study: network-games

# Replications. All cells share the seeds, so comparisons are paired.
seeds: 6

# What every cell has in common.
params:
  # Rule-based agents need no model server. For an LLM, add --model ollama/qwen2.5:7b to the
  # command, which makes a sweep of another name.
  model: baseline/imitator
  model.server_defaults: false # an LLM samples alike on Ollama, vLLM and llama.cpp
  agents: 6
  rounds: 8

  # These keep other things from changing along with the links.
  shuffle_seats: true # a list of models is seated by seed, so that the first is not always the hub
  rotate_options: true # stag and hare, or go and stay, take turns at being named first
  placebo: true # unobserved peers are mentioned too, so that prompts do not grow with the links

# Every combination is a cell, and any parameter can be listed here. Add values or seeds and run
# again: only what is new is played.
grid:
  game: [bandit, pgg] # also sum_guessing, stag_hunt, threshold_pgg, el_farol
  links: [0, 12, 30] # directed "observes" links: 6 agents can have up to 30

# Name the test that the experiment is for, before it runs. The rest is then labelled exploratory.
# primary: { measure: welfare, axis: links }

# The sweep pauses when it reaches a limit. Raise it and run again to go on.
limits: { calls: 5000 }
