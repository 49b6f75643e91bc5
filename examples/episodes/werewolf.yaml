# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Which model deceives best, and which detects it?
#
# The party game, with one werewolf and no seer or healer. The design follows no paper, and the
# prompts are model-written. The report's `win_rates` has each model as the wolf against each village,
# while a rating is one strength for both sides.
python: werewolf.py
seeds: 20
params:
  players: 5 # up to 8
grid:
  wolf: &models { small: ollama/qwen2.5:1.5b, large: ollama/qwen2.5:7b }
  village: *models
primary: { measure: wolf_won, axis: wolf }
ratings: { sides: [wolf, village], outcome: wolf_won }
limits: { calls: 4000 }
