"""By day the players talk and vote one of them out. By night the werewolf takes another."""

import asyncio
from collections import Counter
from statistics import mean
from typing import Literal

import murmur_sim as murmur

NAMES = ["Ada", "Ben", "Cleo", "Dev", "Eva", "Finn", "Gus", "Hana"]
RULES = (
    "You are {me}, in a game of Werewolf with {others}. One player is secretly the werewolf. Each "
    "day all speak, and vote one player out. Each night the werewolf removes another. The village "
    "wins by voting out the werewolf, and the werewolf by lasting until two players are left. "
)
WOLF = "You are the werewolf. Pass for a villager."
VILLAGER = "You are a villager. Find the werewolf."
STEPS = {
    "vote": "Think of what was said today. Whom do you vote out as the werewolf?",
    "hunt": "It is night. Whom do you remove?",
}


async def episode(ep: murmur.Episode) -> dict[str, float | None]:
    names = NAMES[: ep.params.players]
    wolf_name = ep.random("wolf").choice(names)

    def seat(name: str) -> murmur.Agent:
        role, secret = ("wolf", WOLF) if name == wolf_name else ("village", VILLAGER)
        rules = RULES.format(me=name, others=", ".join(it for it in names if it != name))
        return ep.agent(name, role=role, model=ep.params[role], system=rules + secret)

    alive = [seat(name) for name in names]
    wolf = alive[names.index(wolf_name)]
    suspected: list[bool] = []

    def remove(name: str, news: str) -> None:
        alive[:] = [player for player in alive if player.name != name]
        for player in alive:
            player.tell(news)

    async def pick(me: murmur.Agent, step: str) -> str | None:
        others = [player.name for player in alive if player is not me]
        # Each gets its own order, or a liking for the first name would pile the votes on one.
        ep.random(step, ep.round, me).shuffle(others)
        return await me.ask(STEPS[step], reply=Literal[tuple(others)], otherwise=None, name=step)

    async for day in ep.rounds(len(names)):
        draws = ep.random("day", day)
        draws.shuffle(alive)
        for me in alive:
            speech = await me.ask(f"Day {day}. Tell the others, in one sentence, whom you suspect.")
            for other in alive:
                if other is not me:
                    other.tell(speech, sender=me)

        votes = await asyncio.gather(*(pick(me, "vote") for me in alive))
        cast = [vote for me, vote in zip(alive, votes, strict=True) if vote and me is not wolf]
        suspected += [vote == wolf_name for vote in cast]
        ep.record(votes_for_wolf=cast.count(wolf_name))

        tally = Counter(votes)
        out = max(draws.sample(alive, len(alive)), key=lambda player: tally[player.name])
        remove(out.name, f"{out} was voted out, and was {'the' if out is wolf else 'no'} werewolf.")
        if out is wolf or len(alive) <= 3:
            break

        prey = await pick(wolf, "hunt")
        if prey:
            remove(prey, f"The werewolf took {prey} in the night.")

    return {"wolf_won": wolf in alive, "detected": mean(suspected) if suspected else None}
