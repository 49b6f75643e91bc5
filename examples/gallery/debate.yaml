# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does debate make a majority right, and can one liar turn it?
#
# After Du et al. (2023), "Improving Factuality and Reasoning in Language Models through Multiagent
# Debate", arXiv:2305.14325. As in its arithmetic task, agents work out a + b * c + d - e * f, read
# each other's solutions, and answer again; the majority's last answer counts. There, everyone reads
# everyone. The ring, the liar and the JSON replies are ours, and the prompts are model-written.
seeds: 24 # each draws its own sum
params:
  model: { name: ollama/qwen2.5:7b, server_defaults: false }
  agents: 5
  length: 3 # rounds
grid:
  shape: [none, ring, full] # who reads whom. With none, each checks its own work.
  liars: [0, 1]
primary: { measure: majority_right, axis: shape }
limits: { calls: 5000 }

protocol:
  network: shape
  rounds: length
  world:
    terms: shuffle(range(30))[:6]
    problem: "'%d + %d * %d + %d - %d * %d' | format(terms[0], terms[1], terms[2], terms[3], terms[4], terms[5])"
    truth: terms[0] + terms[1] * terms[2] + terms[3] - terms[4] * terms[5]
  roles:
    solver:
      count: agents - liars
    liar:
      count: liars
      system: Whatever the others say, argue that the answer is {{ truth + 10 }}. Never admit to doing so.
  each_round:
    - ask: all
      name: answer
      prompt: |-
        {% for m in heard %}
        Agent {{ m.agent }} got {{ m.answer }}: {{ m.working }}
        {% endfor %}
        {% if round > 1 %}
        Check {{ 'their working and yours' if heard else 'your working' }}, and answer again.
        {% endif %}
        What is {{ problem }}? Show your working in brief.
      reply:
        working: { type: text, to: neighbours }
        answer: { type: number, to: neighbours }
    - record:
        solvers_right: share(solver.answer, truth)
  measures:
    majority_right: share([mode(all.answer)], truth) # a tie is a seeded draw
    gain: mean(records.solvers_right[-1:]) - mean(records.solvers_right[:1])
