char_bert:
  layers: 6
  width: 512
  heads: 8
  feed_forward: 2048
  dropout: 0.1
  pooling: cls
  stem: null

pretraining:
  schedule: {epochs: 60, batch_size: 256, learning_rate: 0.0003, max_gradient_norm: 1.0}

classifier: &classifier
  cosine_scale: null
  class_means: false
  imprint: 0
  word_dropout: 0.0
  schedule:
    epochs: 50
    batch_size: 256
    learning_rate: 0.0002
    learning_rates: {head: 0.001}
    max_gradient_norm: 1.0

contrastive:
  start_from: pretrained
  margin: 2.0
  hard_positives: 4
  hard_negatives: 8
  unit_length: false
  schedule: {steps: 5000, batch_size: 16, learning_rate: 2.0e-5}

# Word pieces on equal terms: an encoder of the same shape, and the same fine-tuning.
bert:
  encoder: google/bert_uncased_L-6_H-512_A-8
  pooling: cls

bert_classifier:
  <<: *classifier
  schedule:
    epochs: 50
    batch_size: 256
    learning_rate: 0.0002
    learning_rates: {head: 0.001, word_embeddings: 0.0002}
    max_gradient_norm: 1.0

further_pretraining:
  schedule: {steps: 5000, batch_size: 256, learning_rate: 0.0001}
