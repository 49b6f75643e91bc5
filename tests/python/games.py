"""Other libraries' games as episodes. Run as a program, it plays them in a plain loop."""

import hashlib
import json
import re
import sys

MOST_MOVES = 60


def policy(prompt):
    """The scripted model has the same: one of the moves in brackets that the prompt ends with."""
    moves = re.findall(r"\[(?!GAME|Player)[ -Z^-~]{1,30}\]", prompt)[-20:] or ["[0]"]
    return moves[hashlib.sha256(prompt.encode()).digest()[0] % len(moves)]


def textarena(name, seed):
    import textarena as ta

    for players in range(2, 7):
        try:
            env = ta.make(name)
            env.reset(num_players=players, seed=seed)
            break
        except (AssertionError, ValueError):
            continue
    done = False
    while not done:
        done, _ = env.step((yield env.get_observation()))
    yield None, env.close()[0]


def pettingzoo(name, seed):
    from pettingzoo.classic import tictactoe_v3

    env = tictactoe_v3.env()
    env.reset(seed=seed)
    while not env.terminations[env.agent_selection]:
        seen = env.last()[0]
        moves = " ".join(f"[{at}]" for at, is_free in enumerate(seen["action_mask"]) if is_free)
        move = yield env.agent_selection, f"{seed} {seen['observation'].tolist()}" + moves * 20
        env.step(int(move[1:-1]))
    yield None, env.rewards


def openspiel(name, seed):
    import numpy as np
    import pyspiel

    np.random.seed(seed)
    state = pyspiel.load_game(name).new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            cards, chances = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(np.random.choice(cards, p=chances))
        else:
            moves = " ".join(f"[{move}]" for move in state.legal_actions())
            move = yield state.current_player(), state.information_state_string() + moves * 20
            state.apply_action(int(move[1:-1]))
    yield None, state.returns()


def start(game, seed):
    library, name = game.split(":")
    return {"ta": textarena, "pz": pettingzoo, "os": openspiel}[library](name, seed)


def outcome(story):
    """A number that depends on every observation, and on the rewards."""
    digest = hashlib.sha256(repr(story).encode()).hexdigest()
    return {"story": int(digest[:12], 16), "moves": len(story) - 1}


async def episode(ep):
    game, players = start(ep.params.game, ep.seed), {}
    story = [next(game)]
    async for _ in ep.rounds(MOST_MOVES):
        seat, seen = story[-1]
        if seat not in players:
            players[seat] = ep.agent(f"player {seat}", memory=0)
        story.append(game.send(await players[seat].ask(seen)))
        if story[-1][0] is None:
            break
    return outcome(story)


def plain(name, seed):
    game = start(name, seed)
    story = [next(game)]
    while story[-1][0] is not None and len(story) <= MOST_MOVES:
        story.append(game.send(policy(story[-1][1])))
    return outcome(story)


if __name__ == "__main__":
    outcomes = {f"{name} {seed}": plain(name, seed) for name in sys.argv[1:] for seed in (1, 2, 3)}
    print(json.dumps(outcomes))
