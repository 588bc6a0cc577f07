# With no source named, the study runs on generated titles.
sources:
  products:
    flipkart: null
    wdc: null
    retail: null
    pricerunner: null
    shopmania: null
    skroutz: null
    mwpd: null
    table: null  # your own
  glove: null  # word vectors for LSTM-CNNs, in GloVe's text format

product_data:
  min_class_rows: 10
  text_column: null  # of `table`; null looks for the usual names
  label_column: null
  sample_rows: 1200

product_study:
  test_share: 0.1
  split_seed: 0
  encoder: null
  noise:
    classifier: lstm_cnn
    models: 5
    # false ranks all rows together, as similarity noise always does. That empties the small classes.
    each_class: true
    type_i: scale_flip  # last-epoch noise as in its authors' text; scale_keep is as in their code
  classifiers:
    ngram: {epochs: 10, batch_size: 128, learning_rate: 2.0, l2: 0.3}
    lstm_cnn:
      word_size: 32
      character_size: 8
      filter_sizes: [2, 3, 4]
      filters: 4
      hidden_size: 24
      dropout: 0.5
      schedule:
        epochs: 10
        batch_size: 128
        learning_rate: 0.01
        warmup: 0
        decay: constant
        max_gradient_norm: 5.0
        precision: fp32
    transformer:
      model: google/bert_uncased_L-2_H-128_A-2
      schedule: {epochs: 3, batch_size: 64, learning_rate: 0.001, warmup: 0.1}
  methods:
    den: {confidence: 0.8}
    seal: {rounds: 3}
    plc: {warm_up_epochs: 2, window: 5, first_ratio: 0.3, ratio_step: 0.1, last_ratio: 0.9}
    ctp: {warm_up_epochs: 5, ramp_epochs: 3}

# A block is every combination of its lists. Left out, they are: all the sources, the random split,
# ngram, no noise, rates 0.2 and 0.4, base, and seed 0. `run` names a part, or a list of parts.
product_grid:
  run: sample
  parts:
    sample:
      - {splits: [random, grouped], methods: [base, robust]}
      - {classifiers: [lstm_cnn]}
      - noises: &noises [last_epoch, multi_epoch, multi_model, similarity]
        methods: [base, den, seal, plc, ctp, den+ctp, robust]
      - {noises: *noises, rates: [0.6], methods: [base, ctp, robust]}
