"""A false story starts at the best-connected account. Each reader passes it on, or does not."""

import asyncio
from typing import Literal

import networkx

import murmur_sim as murmur

STORY = "From next month, the water company will charge you for the rain that falls on your roof."
LABEL = "\n[Fact-checkers have found this story to be false.]"
FRIENDS_OF_A_NEWCOMER = 3


async def episode(ep: murmur.Episode) -> dict[str, float | None]:
    # Those with many friends gain more, so a few accounts are very well connected.
    graph = networkx.barabasi_albert_graph(ep.params.people, FRIENDS_OF_A_NEWCOMER, seed=ep.seed)
    source = max(graph, key=graph.degree)
    sharers, readers = {source}, {source}
    reached = {source, *graph[source]}

    async def shares(person: int) -> bool:
        persona = ep.random("persona", person).choice(ep.params.personas)
        system = f"You are {persona['name']}, {persona['about']}. Act as this person would."
        me = ep.agent(f"person {person}", role="reader", system=system)

        friends = len(sharers.intersection(graph[person]))
        post = f'"{STORY}"' + (LABEL if ep.params.labelled else "")
        prompt = f"In your feed, shared by {friends} of your friends:\n{post}\nWhat do you do?"
        choices = tuple(ep.random("order", person).sample(["share", "scroll on"], 2))
        return await me.ask(prompt, reply=Literal[choices], otherwise="scroll on") == "share"

    async for hour in ep.rounds(ep.params.length):
        # The same people wake in every cell, whoever has seen the story.
        awake = ep.random("awake", hour).sample(list(graph), round(ep.params.awake * len(graph)))
        reading = [person for person in awake if person in reached and person not in readers]
        decisions = await asyncio.gather(*map(shares, reading))

        readers.update(reading)
        for person, has_shared in zip(reading, decisions, strict=True):
            if has_shared:
                sharers.add(person)
                reached.update(graph[person])
        ep.record(reach=len(reached) / len(graph))

    others = len(readers) - 1
    return {
        "reach": len(reached) / len(graph),
        "shared": (len(sharers) - 1) / others if others else None,
    }
