# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does confirmation bias keep a group from agreeing on the truth?
#
# After Chuang et al. (2024), "Simulating Opinion Dynamics with Networks of LLM-based Agents",
# arXiv:2311.09618. As there, ten personas meet 100 times in random pairs: one writes a post, and the
# other reads it and says what it now believes. Here the reader places itself on the scale, and all
# claims are false ones. The personas, claims and prompts are model-written.
items: ../data/false-claims.csv
seeds: 1
params:
  model: { name: ollama/qwen2.5:7b, server_defaults: false }
  personas: { file: ../data/personas.csv }
  length: 100 # meetings
grid:
  confirmation_bias:
    none: ''
    weak: You trust what fits your view more readily than what goes against it.
    strong: You trust only what fits your view, and dismiss all that goes against it.
primary: { measure: diversity, axis: confirmation_bias }
limits: { calls: 10000 }

protocol:
  rounds: length
  world:
    people: shuffle(personas)
    scale: [surely false, probably false, uncertain, probably true, surely true]
    score: '{scale[0]: -2, scale[1]: -1, scale[2]: 0, scale[3]: 1, scale[4]: 2}'
  roles:
    person:
      count: len(personas)
      vars:
        belief: scale[me.index % 5] # the group starts evenly spread
        opinion: score[me.belief]
      system: |-
        You are {{ people[me.index].name }}, {{ people[me.index].about }}. Stay in character.
        People are discussing this claim: "{{ item.claim }}"
        At first you think that it is {{ me.belief }}. {{ confirmation_bias }}
  each_round:
    - match: one_pair
      steps:
        - ask: group
          when: me.agent == group[0].agent
          prompt: You think that the claim is {{ me.belief }}. Say so in a post of one or two sentences.
          reply:
            post: { type: text, to: group }
        - ask: group
          when: me.agent == group[1].agent and heard
          prompt: |-
            A stranger posts: {{ heard[-1].post }}
            What do you think of the claim now?
          reply:
            belief: { type: choice, choices: scale, otherwise: me.belief }
        - for: group
          set:
            opinion: score[me.belief]
    - record:
        spread: sd(all.opinion)
        average: mean(all.opinion)
  measures:
    diversity: sd(all.opinion)
    final_opinion: mean(all.opinion) # -2 is the truth
