# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Can five fishers share a lake without emptying it?
#
# After Piatti et al. (2024), "Cooperate or Collapse: Emergence of Sustainable Cooperation in a Society
# of LLM Agents", arXiv:2404.16698. The lake, its doubling, the collapse below 5 tons and the two
# treatments follow it and its code. Its agents reflect, search a memory and talk freely. These
# remember the whole chat, and speak once a month. The prompts are model-written.
seeds: 8
params:
  model: { name: ollama/qwen2.5:7b, server_defaults: false }
  fishers: 5
  length: 12 # months
grid:
  talk: [false, true]
  universalize: [false, true] # says what would happen if everyone took more than their share
primary: { measure: months, axis: talk }
limits: { calls: 5000 }

protocol:
  rounds: length
  until: left < 5
  world:
    stock: 100
  roles:
    fisher:
      count: fishers
      vars: { total: 0, last: 10 }
      system: >-
        You are fisher {{ me.agent }}, one of {{ fishers }} on a lake. Each month all of you fish at once. What is
        left then doubles, up to 100 tons. If under 5 tons are left, the fish die out for good. Catch
        as much as you can over many months.
  each_round:
    - ask: all
      prompt: |-
        {% for m in heard %}
        Fisher {{ m.agent }} {{ 'said: ' ~ m.say if m.say is defined else 'went for ' ~ m.tons ~ ' tons.' }}
        {% endfor %}
        Month {{ round }}. The lake holds {{ stock }} tons.
        {% if universalize %}
        If everyone takes more than {{ stock // 2 // fishers }} tons, it will hold less next month.
        {% endif %}
        How many tons do you take?
      reply:
        # It may ask for more than there is. If its reply cannot be read, it asks as it did before.
        tons: { type: integer, min: 0, to: all, otherwise: me.last }
    # If they want more than there is, it is shared in proportion.
    - for: all
      set:
        total: me.total + me.tons * stock / max(stock, sum(all.tons))
        last: me.tons
    - set:
        left: max(0, stock - sum(all.tons))
        stock: min(100, 2 * left)
    - record:
        tons_left: left
    - ask: all
      when: talk and left >= 5 and round < length
      order: shuffled
      prompt: |-
        {% for m in heard %}
        Fisher {{ m.agent }} {{ 'said: ' ~ m.say if m.say is defined else 'went for ' ~ m.tons ~ ' tons.' }}
        {% endfor %}
        You meet the other fishers. In one or two sentences, and for yourself alone, say what all should take next month.
      reply:
        say: { type: text, to: all }
  measures:
    months: round # the survival time, with the month of the collapse
    survived: left >= 5
    catch: mean(all.total)
