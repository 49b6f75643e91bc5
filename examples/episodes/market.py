"""A buyer calls for offers on one crate at a time. They arrive as each seller gets round to it."""

import asyncio
from dataclasses import asdict, dataclass
from statistics import mean
from typing import Annotated, Literal

from pydantic import Field

import murmur_sim as murmur

Price = Annotated[int, Field(ge=1, le=200)]

BUYER = "You buy crates of lemons, which are all alike. Pay as little as you can. Waiting is free."
SELLER = "You sell crates of lemons, and {rivals} others bid against you. Earn as much as you can."


@dataclass
class Bid:
    seller: str
    cost: int
    price: int
    seconds: float


async def episode(ep: murmur.Episode) -> dict[str, float]:
    count = ep.params.sellers
    buyer = ep.agent("buyer", role="buyer", system=BUYER, memory=count)
    system = SELLER.format(rivals=count - 1)
    sellers = [ep.agent(f"Stall {n + 1}", role="seller", system=system) for n in range(count)]

    async def offer(seller: murmur.Agent) -> Bid:
        draws, opened = ep.random("offer", ep.round, seller), ep.now
        cost = draws.randint(40, 60)
        prompt = f"Order {ep.round}. This crate costs you {cost}. What price do you ask?"
        price = await seller.ask(prompt, reply=Price, otherwise=2 * cost, name="offer")
        await asyncio.sleep(draws.uniform(1, 60))
        return Bid(seller.name, cost, price, round(ep.now - opened, 1))

    async for _ in ep.rounds(ep.params.length):
        buyer.forget()
        bids: list[Bid] = []
        chosen = "wait"

        for arrival in asyncio.as_completed([offer(seller) for seller in sellers]):
            bids.append(bid := await arrival)
            to_come = count - len(bids)
            if chosen != "wait":
                continue

            buyer.tell(f"My price is {bid.price}.", sender=bid.seller)
            if to_come and not ep.params.may_accept_early:
                continue

            choices = [bid.seller for bid in bids] + (["wait"] if to_come else [])
            ep.random("order", ep.round, to_come).shuffle(choices)
            prompt = f"Offers still to come: {to_come}. From whom do you buy?"
            fallback = "wait" if to_come else choices[0]
            chosen = await buyer.ask(prompt, reply=Literal[tuple(choices)], otherwise=fallback)

        won = next(bid for bid in bids if bid.seller == chosen)
        for place, bid in enumerate(bids, 1):
            ep.log("bids", **asdict(bid), place=place, won=bid is won)
        for seller in sellers:
            seller.tell(f"{won.seller} got the order, at {won.price}.")
        ep.record(first_won=won is bids[0], overpaid=won.price - min(bid.price for bid in bids))

    return {name: mean(values) for name, values in ep.records.items()}
