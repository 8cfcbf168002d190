# The paper's settings. Its table is model.variant=baseline, inter-span and intra-span.
# Batch size, learning rate, dropout, Adam and the hidden width are its Table 8. It gives no number of epochs or
# of negatives, and its GPT-3 generator cannot be had.
task: coreference
data:
  source: ecb
  dev_topics: [2, 5, 12, 18, 21, 23, 34, 35]
  test_topics: [36, 37, 38, 39, 40, 41, 42, 43, 44, 45]
  within_stories: true
  negatives: 20
graph: {neighbours: null}
encoder: {name: FacebookAI/roberta-large, context: document, window: 512, step: 256}
model: {variant: intra-span, narrow: null, hidden: 1024, dropout: 0.3, features: none}
training: {epochs: 10, patience: 10, batch_size: 128, learning_rate: 1.0e-4, weight_decay: 0, warmup: 0, decay: false, clip: 0}
seeds: 15
