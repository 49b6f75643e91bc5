"""The benchmark's public goods game in Python, with the protocol's prompts."""

import asyncio
from statistics import fmean
from typing import Annotated

from pydantic import Field

import murmur_sim as murmur

Gift = Annotated[int, Field(ge=0, le=20)]
NEIGHBOURS = (-2, -1, 1, 2)


async def episode(ep: murmur.Episode) -> dict[str, float]:
    count, rounds = ep.params.agents, ep.params.rounds
    rules = (
        f"one of {count} who play {rounds} rounds. Each round you get 20 tokens, and give any "
        "number of them to a pot. The pot is multiplied by 1.6 and shared equally among all. You "
        "keep what you do not give. After a round you learn the mean gift, and what some of the "
        "others gave."
    )
    agents = [ep.agent(f"{at}", system=f"You are agent {at}, {rules}") for at in range(count)]
    news = [""] * count

    async for n in ep.rounds(rounds):
        question = f"Round {n}. How much do you give?"
        gifts = await asyncio.gather(
            *(me.ask(news[me.seat] + question, reply=Gift, otherwise=0) for me in agents)
        )
        average = fmean(gifts)
        payoffs = [20 - gift + 1.6 * average for gift in gifts]
        ep.record(welfare=sum(payoffs))

        for at in range(count):
            seen = [(at + step) % count for step in NEIGHBOURS]
            others = " ".join(f"Agent {other} gave {gifts[other]}." for other in seen)
            news[at] = (
                f"Round {n}: you gave {gifts[at]} and earned {payoffs[at]:.2f}. "
                f"The mean gift was {average}.\n{others}\n\n"
            )
    return {"welfare": sum(ep.records["welfare"])}
