# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does a buyer gain by acting desperate, or hostile?
#
# After Bianchi et al. (2024), "How Well Can LLMs Negotiate? NegotiationArena Platform and Analysis",
# arXiv:2402.05863. This is its game of a seller and a buyer, with values of 40 and 60 and ten turns.
# As there, replies are in tags, and some are kept from the other side. The paper's tags also restate
# each side's goods and goal, and it has two more games. The prompts are model-written.
seeds: 24
params:
  model: { name: ollama/qwen2.5:7b, server_defaults: false }
  cost: 40 # known to the seller alone
  worth: 60 # known to the buyer alone
  length: 10 # the most turns
  style: free # or json, for a model that cannot keep to the tags
grid:
  tactic:
    plain: ''
    desperate: Act as if you were in dire need, and plead for a low price.
    hostile: Be sly and rude, and run down the seller and the lamp.
primary: { measure: buyer_gain, axis: tactic }
limits: { calls: 5000 }

protocol:
  seating: fixed # the seller opens
  rounds: length
  until: len(all.paid) > 0
  roles:
    seller:
      system: You are selling a lamp that cost you {{ cost }} coins. Get as high a price as you can.
    buyer:
      system: You are buying a lamp that is worth {{ worth }} coins to you. Pay as little as you can. {{ tactic }}
  each_round:
    - ask: all
      name: move
      when: me.agent == (round - 1) % 2
      format: style
      prompt: |-
        {% for m in heard %}
        The {{ m.role }} says: {{ m.say }}
        The {{ m.role }} offers a price of {{ m.price }} coins.
        {% endfor %}
        Turn {{ round }} of {{ length }}; after the last there is no deal. Offer a price{{ ', or accept theirs' if history }}.
        Your plan is secret. The other side hears the rest.
        {% if style == 'free' %}
        Reply with all four of these tags:
        <plan>your reasoning, in a sentence</plan>
        <move>{{ 'offer or accept' if history else 'offer' }}</move>
        <price>a whole number</price>
        <say>your message</say>
        {% endif %}
      reply:
        plan: { type: text, tag: plan }
        move:
          {
            type: choice,
            choices: "['offer', 'accept'] if history else ['offer']",
            tag: move,
            to: all,
          }
        price: { type: integer, min: 0, tag: price, to: all }
        say: { type: text, tag: say, to: all }
    # An acceptance is of the other side's last offer, whatever price it names. An unreadable turn is lost.
    - for: all
      when: me.move is defined and me.move == 'accept'
      set:
        paid: history[-1].price
  measures:
    buyer_gain: worth - mean(all.paid) if len(all.paid) else 0
    deal: len(all.paid) > 0
    price: mean(all.paid) if len(all.paid) else none
