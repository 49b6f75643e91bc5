# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# How hard should two sides disagree, for a moderator to find the answer?
#
# After Liang et al. (2023), "Encouraging Divergent Thinking in Large Language Models through
# Multi-Agent Debate", arXiv:2305.19118. As there, two sides speak in turn for up to three rounds,
# and a moderator ends the debate once it is sure. The paper calls in a fresh judge if it never is;
# here the moderator's last verdict stands. The questions, whose first answer that comes to mind is
# wrong, and the prompts are model-written.
items: ../data/trick-questions.csv
seeds: 2
params:
  model: { name: ollama/qwen2.5:7b, server_defaults: false }
  length: 3 # the most rounds
grid:
  stance:
    agreeable: Look for common ground, and agree where you can.
    critical: Disagree wherever you see a fault. The aim is the right answer.
    contrary: Dispute every point, and never give way.
  may_stop: [true, false] # whether the moderator can end the debate early
primary: { measure: right, axis: stance }
limits: { calls: 5000 }

protocol:
  seating: fixed # the proposer speaks first
  rounds: length
  until: may_stop and moderator[0].sure
  roles:
    side:
      count: 2
      system: |-
        You are the {{ ['proposer', 'opponent'][me.index] }} in a debate on this question: {{ item.question }}
        {{ stance }}
    moderator:
      system: 'You judge a debate on this question: {{ item.question }}'
  each_round:
    - ask: side
      order: in_turn
      prompt: |-
        {% for m in heard %}
        The other side says: {{ m.argument }}
        {% endfor %}
        Give your answer and your reason, in at most three sentences.
      reply:
        argument: { type: text, to: all }
    - ask: moderator
      prompt: |-
        {% for m in heard %}
        {{ ['Proposer', 'Opponent'][m.agent] }}: {{ m.argument }}
        {% endfor %}
        {{ item.question }} Give your answer, and say if you are sure enough to end the debate.
      reply:
        answer: { type: number }
        sure: { type: boolean, otherwise: false }
    - record:
        # A verdict that cannot be read is not a right one.
        verdict_right: count(moderator.answer, item.answer) > 0
  measures:
    right: records.verdict_right[-1]
    rounds_played: round
