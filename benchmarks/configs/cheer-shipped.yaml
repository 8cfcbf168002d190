# The shipped CHEER: the recipe of esl-unseen-topics.yaml on all topics but the four that calibrate it.
data: {source: esl, dev_topics: [14, 22, 37, 41], chains: runs/end-to-end/chains.jsonl}
graph: {reach: 50}
encoder: {name: google-bert/bert-base-uncased, layers: [8, 12]}
training: {epochs: 6, patience: 6, batch_size: 2, learning_rate: 1.0e-3}
