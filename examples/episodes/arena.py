"""Two models play a game of TextArena, which keeps the rules and judges the moves."""

import textarena

import murmur_sim as murmur

SYSTEM = "You are playing a game to win. Reply with your move alone, in the form that it asks for."


async def episode(ep: murmur.Episode) -> dict[str, float | None]:
    game = textarena.make(ep.params.game)
    game.reset(num_players=2, seed=ep.seed)

    # An observation holds the whole game so far, so the players need no memory.
    players = [
        ep.agent(side, role=side, model=ep.params[side], system=SYSTEM, memory=0)
        for side in ("first", "second")
    ]

    async for _ in ep.rounds(ep.params.length):
        seat, observation = game.get_observation()
        is_over, _ = game.step(await players[seat].ask(observation))
        if is_over:
            break
    else:
        return {"first_won": None, "forfeited": None}

    rewards, accounts = game.close()
    return {
        "first_won": 0.5 if rewards[0] == rewards[1] else float(rewards[0] > rewards[1]),
        # Where this is common, the ratings say who keeps to the rules, and not who plays well.
        "forfeited": any(account["invalid_move"] for account in accounts.values()),
    }
