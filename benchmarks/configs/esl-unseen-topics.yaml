# What a user with new text meets: unseen topics, predicted chains, and no gold event kinds.
# benchmarks/end_to_end.py writes the chains, with a model that saw none of EventStoryLine's topics.
data: {source: esl, protocol: unseen-topics, dev_topics: [37, 41], chains: runs/end-to-end/chains.jsonl}
graph: {reach: 50}
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12]}
training: {epochs: 6, patience: 6, batch_size: 2, learning_rate: 1.0e-3}
