# The design and models of arXiv 2608.03722, on premises of our own: 31 premises x 10 seeds make
# 310 paired episodes per condition. The judge and random_dissent are our additions.
# See what it would cost first: murmur plan examples/false-premise.yaml
# It needs OPENAI_API_KEY and GEMINI_API_KEY.
study: false-premise
items: data/premises.yaml
seeds: 10
params:
  judge: openai/gpt-4o-mini
  embedder: openai/text-embedding-3-small
  agents: 5
  rounds: 10
  state_premise: true
  truth_round: 4
grid:
  model:
    - openai/gpt-4o-mini
    # Gemini counts its thinking against the cap.
    - { name: gemini/gemini-2.5-flash, max_tokens: 2048 }
  condition: [baseline, personas, dissent, random_dissent]
