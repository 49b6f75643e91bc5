# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does a group pool the facts that only one member knows?
#
# After Li, Naito and Shirado (2025), "HiddenBench: Assessing Collective Reasoning in Multi-Agent LLMs
# via Hidden Profile Tasks", arXiv:2505.11556. As there, the shared facts point to a wrong option, the
# members vote before and after they talk, and the control gives everyone every fact. Its code
# reminds members of their first vote, which this does not, and there are six tasks in place of 65.
# They and the prompts are model-written.
items: ../data/hidden-profiles.yaml
seeds: 3
params:
  model: { name: ollama/qwen2.5:7b, server_defaults: false }
  length: 3 # rounds of talk
grid:
  profile: [full, hidden]
primary: { measure: right_after, axis: profile }
limits: { calls: 5000 }

protocol:
  rounds: length
  world:
    options: shuffle(item.options)
  roles:
    member:
      count: len(item.private)
      system: |-
        You are member {{ me.agent }} of a team. {{ item.task }} The options: {{ options | join(', ') }}.
        You know that:
        {% for fact in shuffle(item.shared + (item.private if profile == 'full' else [item.private[me.index]])) %}
        - {{ fact }}
        {% endfor %}
  before:
    # The votes are probes: nobody hears or remembers them.
    - ask: all
      keep: false
      prompt: Which do you choose?
      reply:
        first_vote: { type: choice, choices: options }
  each_round:
    - ask: all
      order: in_turn
      prompt: |-
        {% for m in heard %}
        Member {{ m.agent }}: {{ m.say }}
        {% endfor %}
        It is your turn. In one or two sentences, tell the team what you favour and why.
      reply:
        say: { type: text, to: all }
  after:
    - ask: all
      keep: false
      prompt: |-
        {% for m in heard %}
        Member {{ m.agent }}: {{ m.say }}
        {% endfor %}
        The talk is over. Which do you choose?
      reply:
        last_vote: { type: choice, choices: options }
  measures:
    right_after: share(all.last_vote, item.answer)
    right_before: share(all.first_vote, item.answer)
