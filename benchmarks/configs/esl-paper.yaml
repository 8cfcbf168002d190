# CHEER as published, with BERT fine-tuned. A full run needs a GPU.
# The paper gives no heads, layers, epochs or batch size, and only grids for dropout, beta, tau and lambda.
data: {source: esl, protocol: shared-topics, dev_topics: [37, 41], chains: gold}
graph:
  reach: null
  skip_kinds: [ACTION_ASPECTUAL, ACTION_CAUSATIVE, ACTION_PERCEPTION, ACTION_REPORTING,
               NEG_ACTION_ASPECTUAL, NEG_ACTION_CAUSATIVE, NEG_ACTION_PERCEPTION, NEG_ACTION_REPORTING]
encoder:
  name: google-bert/bert-base-uncased
  context: document
  window: 256
  step: 32
  markers: true
  fine_tune: true
model: {architecture: paper, width: null, layers: 2, heads: 4, dropout: 0.2}
loss: {beta: 0.75, tau: 2, centrality: 0.1, direction: 0}
training: {epochs: 30, patience: 5, batch_size: 1, learning_rate: 2.0e-5, warmup: 0.08, clip: 1.0}
