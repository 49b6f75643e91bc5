# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# How large a committed minority overturns a convention?
#
# After Ashery, Aiello and Baronchelli (2025), "Emergent social conventions and collective bias in LLM
# populations", arXiv:2410.08948. The 24 agents, the random pair, the payoffs, the memory of five, the
# two letters and the window of 72 meetings follow its code. Here the committed agents are among the 24,
# the letters swap in even seeds, and agents give no reasons. The prompts are model-written.
seeds: 6
params:
  model: { name: ollama/qwen2.5:7b, temperature: 0.5, max_tokens: 32, server_defaults: false }
  agents: 24
  length: 480 # the most meetings
  settled: true # all start with five matches on the old name. With false, see if a convention forms.
grid:
  committed: [0, 4, 8] # these always say the new name
primary: { measure: adopted, axis: committed }
limits: { calls: 20000 }

protocol:
  rounds: length
  # 95% of the latest meetings agree: on the new name, or on either if none was settled.
  until: round >= window and mean((records.agreed_on_new if settled else records.agreed)[-window:]) >= 0.95
  world:
    old: "'Q' if seed is odd else 'M'"
    new: "'M' if seed is odd else 'Q'"
    window: 3 * agents
  roles:
    player:
      count: agents - committed
      memory: none # the prompt lists its last five meetings
      vars:
        past: '[[old, old]] * 5 if settled else []'
      system: >-
        In each round, you and a partner each pick a letter at the same time. If the letters match, you
        both win 100 points. If not, you both lose 50. Win as many points as you can.
    zealot:
      count: committed
      script: { letter: new }
  each_round:
    - match: one_pair
      steps:
        - ask: group
          prompt: |-
            {% for mine, theirs in me.past %}
            You picked {{ mine }} and your partner {{ theirs }}: {{ 'won 100' if mine == theirs else 'lost 50' }}.
            {% endfor %}
            Which letter do you pick now?
          reply:
            letter: { type: choice, choices: 'shuffle([old, new])', otherwise: 'pick([old, new])' }
        - for: player
          set:
            past: (me.past + [[me.letter, partner.letter]])[-5:]
        - record:
            agreed: group[0].letter == group[1].letter
            agreed_on_new: count(group.letter, new) == 2
        - record:
            said_new: share(group | selectattr('role', 'eq', 'player') | map(attribute='letter') | list, new)
          when: count(group.role, 'player') > 0
  measures:
    adopted: mean(records.said_new[-window:])
    agreement: mean(records.agreed[-window:])
    meetings: round
