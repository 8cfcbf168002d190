# The paper's architecture with the encoder frozen, and so without markers. model.width=256 narrows it.
data: {source: esl, protocol: shared-topics, dev_topics: [37, 41], chains: gold}
graph:
  reach: null
  skip_kinds: [ACTION_ASPECTUAL, ACTION_CAUSATIVE, ACTION_PERCEPTION, ACTION_REPORTING,
               NEG_ACTION_ASPECTUAL, NEG_ACTION_CAUSATIVE, NEG_ACTION_PERCEPTION, NEG_ACTION_REPORTING]
encoder: {name: google-bert/bert-base-uncased, layers: [12]}
model: {architecture: paper, width: null, layers: 2, heads: 4, dropout: 0.2}
loss: {beta: 0.75, tau: 2, centrality: 0.1, direction: 0}
training: {epochs: 15, patience: 5, batch_size: 1, learning_rate: 2.0e-4}
