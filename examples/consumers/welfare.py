"""Recomputes each game's welfare from the agents' payoffs on Kafka, with nothing of Murmur's.

    pip install confluent-kafka
    KAFKA_BROKERS=127.0.0.1:9092 python welfare.py SWEEP

Prints a JSON line as each episode completes, until Ctrl-C. Only the study network-games has
welfare. Of any other sweep it says so, and prints no number. It logs in with the KAFKA_SASL_
variables, if they are set.
"""

import json
import os
import sys
import uuid
from contextlib import closing, suppress

from confluent_kafka import Consumer


def events(sweep):
    """Yields the sweep's events from the start of the topic, each once."""
    config = {
        "bootstrap.servers": os.environ["KAFKA_BROKERS"],
        "group.id": f"welfare-{uuid.uuid4()}",
        "auto.offset.reset": "earliest",
    }
    if mechanism := os.environ.get("KAFKA_SASL_MECHANISM"):
        has_tls = os.environ.get("KAFKA_TLS") == "true"
        config |= {
            "security.protocol": "SASL_SSL" if has_tls else "SASL_PLAINTEXT",
            "sasl.mechanism": mechanism.upper(),
            "sasl.username": os.environ["KAFKA_SASL_USERNAME"],
            "sasl.password": os.environ["KAFKA_SASL_PASSWORD"],
        }
    last_seq = {}

    with closing(Consumer(config)) as consumer:
        consumer.subscribe([os.environ.get("KAFKA_TOPIC", "murmur.events")])

        while True:
            message = consumer.poll(0.5)
            if message is None:
                continue
            if message.error():
                print(message.error(), file=sys.stderr)
                continue
            if dict(message.headers() or []).get("sweep") != sweep.encode():
                continue

            # Only the next seq counts: a lower one is a repeat, and a higher one follows a gap.
            event = json.loads(message.value())
            stream = (event["source"], event["subject"])
            expected = last_seq.get(stream, 0) + 1
            if event["seq"] == expected:
                last_seq[stream] = expected
                yield stream, event
            elif event["seq"] > expected and event["type"] == "murmur.episode.completed.v1":
                print(f"{event['subject']} lacks events; run murmur republish", file=sys.stderr)


def main(sweep):
    games = {}
    others = set()

    for stream, event in events(sweep):
        data = event["data"]

        # Other studies publish agent.acted too, but with no payoff.
        if event["study"] != "network-games":
            if stream[0] not in others:
                others.add(stream[0])
                print(f"{sweep} is a sweep of {event['study']}: it has no welfare", file=sys.stderr)

        elif event["type"] == "murmur.episode.started.v1":
            games[stream] = {"discount": data["params"]["discount"], "payoffs": []}

        elif event["type"] == "murmur.agent.acted.v1":
            games[stream]["payoffs"].append((data["round"], data["payoff"]))

        elif event["type"] == "murmur.episode.completed.v1":
            game = games.pop(stream)
            discount, payoffs = game["discount"], game["payoffs"]
            row = {
                "episode": event["subject"],
                "total_welfare": sum(payoff for _, payoff in payoffs),
                "discounted_welfare": sum(discount ** (t - 1) * payoff for t, payoff in payoffs),
            }
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with suppress(KeyboardInterrupt):
        main(sys.argv[1])
