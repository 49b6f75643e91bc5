# yaml-language-server: $schema=../../schemas/sweep.schema.json
#
# Where does a text drift when each agent rewrites the last one's?
#
# After Perez et al. (2024), "When LLMs Play the Telephone Game", arXiv:2407.04503. As there, a text
# passes down a chain of 50 agents, under instructions that leave them more or less freedom. The paper
# follows length, difficulty, toxicity and positivity, and fits an attractor to each. This follows
# length, and how many of the first text's words survive. The texts and prompts are model-written.
items: ../data/first-texts.csv
seeds: 1
params:
  model: { name: ollama/qwen2.5:7b, max_tokens: 1024, server_defaults: false }
  length: 50 # agents in the chain
grid:
  task:
    rephrase: Put this text into other words, and keep its meaning.
    inspire: Write a new text that this one inspires.
    continue: Write the passage that comes after this text.
primary: { measure: final_words, axis: task }
limits: { calls: 5000 }

protocol:
  seating: fixed
  rounds: length
  world:
    latest: item.text
    original: item.text.lower().replace('.', '').replace(',', '').split() | unique | list
  roles:
    teller:
      count: length
  each_round:
    - ask: teller
      when: me.index == round - 1
      prompt: |-
        {{ task }} Reply with your text alone.

        {{ latest }}
      reply:
        text: { type: text, otherwise: latest } # an empty reply passes the text on as it is
    - set:
        # The mark on a reply that was cut at max_tokens is no part of the text.
        latest: "teller[round - 1].text.replace(' [cut off: this message is unfinished]', '')"
    - record:
        words: len(latest.split())
        surviving: >-
          len(original | select('in', latest.lower().replace('.', '').replace(',', '').split()) | list)
          / len(original)
  measures:
    final_words: records.words[-1]
    words_surviving: records.surviving[-1]
