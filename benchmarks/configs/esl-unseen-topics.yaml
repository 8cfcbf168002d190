# What a user with new text meets: unseen topics, predicted chains, and no gold event kinds.
# benchmarks/end_to_end.py writes the chains, with a model that saw none of EventStoryLine's topics.
data:
  source: esl
  protocol: unseen-topics
  dev_topics: [37, 41]
  chains: benchmarks/configs/esl.chains
  extra: [written-causes]
graph: {reach: 50}
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12], attention: [5, 6, 7, 8, 9, 10]}
model: {dropout: 0.3, pooling: 0.5}
loss: {tau: 0}
training: {epochs: 6, patience: 6, keep: last, batch_size: 2, learning_rate: 1.0e-3, edge_weight_rate: 30}
