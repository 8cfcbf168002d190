# The laptop recipe under the literature's conditions: shuffled documents, gold chains, its candidates.
data: {source: esl, protocol: shared-topics, dev_topics: [37, 41], chains: gold}
graph:
  reach: null
  skip_kinds: [ACTION_ASPECTUAL, ACTION_CAUSATIVE, ACTION_PERCEPTION, ACTION_REPORTING,
               NEG_ACTION_ASPECTUAL, NEG_ACTION_CAUSATIVE, NEG_ACTION_PERCEPTION, NEG_ACTION_REPORTING]
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12], attention: [5, 6, 7, 8, 9, 10]}
model: {dropout: 0.2}
loss: {tau: 0}
training: {epochs: 14, patience: 14, keep: last, batch_size: 2, learning_rate: 1.0e-3, edge_weight_rate: 30}
