"""The benchmark's talk in Python: every agent speaks, and all the others are told."""

import asyncio

import murmur_sim as murmur


async def episode(ep: murmur.Episode) -> None:
    agents = [ep.agent(f"Agent {at}") for at in range(100)]

    async for n in ep.rounds(3):
        prompt = f"Round {n}. Speak."
        speeches = await asyncio.gather(*(me.ask(prompt) for me in agents))
        for me, speech in zip(agents, speeches, strict=True):
            for other in agents:
                if other is not me:
                    other.tell(speech, sender=me)
