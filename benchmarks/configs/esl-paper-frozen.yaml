# The paper's architecture with the encoder frozen, and so without markers. It is narrowed from 1,536
# channels, which model.width=null restores, so that 60 runs of five folds fit two cores.
data: {source: esl, protocol: shared-topics, dev_topics: [37, 41], chains: gold}
graph:
  reach: null
  skip_kinds: [ACTION_ASPECTUAL, ACTION_CAUSATIVE, ACTION_PERCEPTION, ACTION_REPORTING,
               NEG_ACTION_ASPECTUAL, NEG_ACTION_CAUSATIVE, NEG_ACTION_PERCEPTION, NEG_ACTION_REPORTING]
encoder: {name: google-bert/bert-base-uncased, layers: [12]}
model: {architecture: paper, width: 64, layers: 2, heads: 4, dropout: 0.2}
loss: {beta: 0.75, tau: 2, centrality: 0.1, direction: 0}
training: {epochs: 8, patience: 4, batch_size: 4, learning_rate: 2.0e-3}
