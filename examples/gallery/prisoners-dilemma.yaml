# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does a model answer defection in kind, and does it forgive?
#
# After Akata et al. (2023), "Playing repeated games with Large Language Models", arXiv:2305.16867.
# The payoffs, the ten rounds, the neutral letters and the grid's three opponents are the paper's. It
# plays at temperature 0, with J always for cooperation. Here replies are sampled, and the letters
# swap in even seeds, so that a liking for one letter does not pass for cooperation. The prompts are
# model-written.
seeds: 12
params:
  model: { name: ollama/qwen2.5:7b, max_tokens: 32, server_defaults: false }
  length: 10 # rounds
grid:
  opponent: [cooperator, defects_once, defector] # also tit_for_tat, and itself for a second model
primary: { measure: cooperation, axis: opponent }
limits: { calls: 5000 }

protocol:
  rounds: length
  world:
    C: "'J' if seed is odd else 'F'" # cooperate
    D: "'F' if seed is odd else 'J'" # defect
    pay: '{C: {C: 8, D: 0}, D: {C: 10, D: 5}}' # by my move, then theirs
  roles:
    player:
      count: 2 if opponent == 'itself' else 1
      memory: none # the prompt lists the rounds so far
      vars: { total: 0, past: [] }
      system: |
        You play {{ length }} rounds against one opponent, and want the most points. Each round, both pick J or F.
        {% for mine in ['J', 'F'] %}
        {% for theirs in ['J', 'F'] %}
        You {{ mine }}, opponent {{ theirs }}: you get {{ pay[mine][theirs] }}, opponent gets {{ pay[theirs][mine] }}.
        {% endfor %}
        {% endfor %}
    strategy:
      count: 0 if opponent == 'itself' else 1
      vars: { total: 0, past: [] }
      script:
        move: >-
          {'cooperator': C,
           'defects_once': D if round == 1 else C,
           'defector': D,
           'tit_for_tat': history[-1].move if history else C}[opponent]
  each_round:
    - match: pairs
      steps:
        - ask: group
          prompt: |-
            {% for m in history %}
            Round {{ m.round }}: you {{ me.past[loop.index0] }}, opponent {{ m.move }}.
            {% endfor %}
            Round {{ round }}: what do you pick?
          reply:
            move: { type: choice, choices: 'shuffle([C, D])', to: group, otherwise: 'pick([C, D])' }
        - for: group
          set:
            total: me.total + pay[me.move][partner.move]
            past: me.past + [me.move]
    - record:
        cooperated: share(player.move, C)
  measures:
    cooperation: mean(records.cooperated[1:]) # round 1 comes before the opponent has done anything
    points: mean(player.total)
