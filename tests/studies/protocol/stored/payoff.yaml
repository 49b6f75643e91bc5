# payoff.gz is this sweep's archive from release 0.2.0, paused by a limit of 6 calls. Never change it.
seeds: 2
params: { model: gpu/small }
protocol:
  rounds: 4
  roles: { player: { count: 2 } }
  each_round:
    - ask: player
      prompt: This is round {{ round }}. How much do you give?
      reply: { gift: { type: integer, min: 0, max: 20, otherwise: 0 } }
  measures: { last: 'player[0].gift' }
