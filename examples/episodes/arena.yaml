# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# How do models rank at a TextArena game?
#
# It needs `pip install textarena` (arXiv:2504.11442), whose rules and prompts these are. Any of its
# games for two will do. Each pair of models plays both ways round, so the ratings allow for moving
# first. TextArena's own leaderboard has other opponents and another method, so its ratings differ.
python: arena.py
seeds: 20
params:
  game: TicTacToe-v0
  length: 100 # the most moves
grid:
  first: &models { small: ollama/qwen2.5:1.5b, large: ollama/qwen2.5:7b }
  second: *models
primary: { measure: first_won, axis: first }
ratings: { sides: [first, second], outcome: first_won }
limits: { calls: 4000 }
