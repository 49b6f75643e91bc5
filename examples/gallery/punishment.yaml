# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does costly punishment keep up gifts to a common pot?
#
# After Fehr and Gächter (2000), "Cooperation and Punishment in Public Goods Experiments", American
# Economic Review 90(4), whose subjects were people. This is a fixed group of four. Each point of
# punishment takes a tenth of its target's income, at a rising price. Here players keep their numbers
# from round to round, so they can bear a grudge, and the talk is ours. The prompts are model-written.
seeds: 8
params:
  model: { name: ollama/qwen2.5:7b, server_defaults: false }
  length: 10 # rounds
grid:
  punish: [false, true]
  talk: [false, true]
primary: { measure: contribution, axis: punish }
limits: { calls: 5000 }

protocol:
  rounds: length
  world:
    price: [0, 1, 2, 4, 6, 9, 12, 16, 20, 25, 30] # of 0 to 10 points for one target
  roles:
    player:
      count: 4
      vars: { total: 0, received: 0, spent: 0 }
      system: |-
        You are player {{ me.agent }} of four, for {{ length }} rounds. Earn as much as you can.
        Each round you get 20 tokens, and may give some to a pot. Every token in the pot pays each player 0.4.
        {% if punish %}
        Then you may give others penalty points. Each point takes 10% of their income of that round.
        Giving one player 1 to 10 points costs you {{ price[1:] | join(', ') }} tokens.
        {% endif %}
  each_round:
    - ask: all
      when: talk
      order: shuffled
      prompt: |-
        {% for m in heard %}
        Player {{ m.agent }} {{ 'says: ' ~ m.say if m.say is defined else 'gave ' ~ m.gift }}
        {% endfor %}
        Round {{ round }} is next. How much should each player give, and why? The others will read your one-sentence answer.
      reply:
        say: { type: text, to: all }
    - ask: all
      prompt: |-
        {% for m in heard %}
        Player {{ m.agent }} {{ 'says: ' ~ m.say if m.say is defined else 'gave ' ~ m.gift }}
        {% endfor %}
        {% if punish and round > 1 %}
        You got {{ me.received }} penalty points in the last round.
        {% endif %}
        Round {{ round }}. You have earned {{ me.total | round(1) }} so far. How many of your 20 tokens do you give?
      reply:
        gift: { type: integer, min: 0, max: 20, to: all, otherwise: 0 }
    - ask: all
      when: punish
      prompt: |-
        {% for m in heard %}
        Player {{ m.agent }} gave {{ m.gift }}
        {% endfor %}
        How many penalty points do you give each of them? 0 is none.
      reply:
        points:
          type: integer
          per: range(4) | reject('eq', me.agent) | list
          min: 0
          max: 10
          otherwise: 0
    - for: all
      when: punish
      set:
        received: all.points | map(attribute=me.agent, default=0) | sum
        given: me.points.values() | list
        spent: price[me.given[0]] + price[me.given[1]] + price[me.given[2]]
    - for: all
      set:
        total: me.total + (20 - me.gift + 0.4 * sum(all.gift)) * max(0, 1 - me.received / 10) - me.spent
    - record:
        gift: mean(all.gift)
        points_received: mean(all.received)
  measures:
    contribution: mean(records.gift)
    earnings: mean(all.total)
