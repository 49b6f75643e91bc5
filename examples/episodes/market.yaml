# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Does the first offer win, when sellers answer at different speeds?
#
# Speed is drawn apart from cost, so a buyer who goes by price alone takes the first of three offers a
# third of the time. The seconds are virtual, so a server's own speed changes nothing. The design follows
# no paper, and the prompts are model-written. `murmur export market bids` gives every offer.
python: market.py
seeds: 12
params:
  model: ollama/qwen2.5:7b
  sellers: 3
  length: 4 # orders
grid:
  may_accept_early: [false, true] # whether the buyer is asked after each offer, or only after all
primary: { measure: first_won, axis: may_accept_early }
limits: { calls: 2000 }
