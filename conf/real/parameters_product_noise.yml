sources:
  products:
    pricerunner: $WILDTEXT_DATA/products/pricerunner_aggregate.csv
    flipkart: $WILDTEXT_DATA/products/flipkart.csv

product_study:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  classifiers:
    # The paper's sizes, in conf/paper, are too slow for two cores.
    lstm_cnn:
      word_size: 48
      character_size: 12
      filters: 8
      hidden_size: 32
      dropout: 0.25
      schedule: {batch_size: 256, learning_rate: 0.01}

product_grid:
  run: [quick, lstm, neural]
  parts:
    quick:
      - {splits: [random, grouped], methods: [base, robust]}
      - {classifiers: [lstm_cnn]}
      - noises: &noises [last_epoch, multi_epoch, multi_model, similarity]
        methods: [base, den, seal, plc, ctp, den+seal, den+plc, den+ctp, robust]
      - {noises: *noises, rates: [0.6], methods: [base, ctp, robust]}
    seeds:
      - noises: &any [none, last_epoch, multi_epoch, multi_model, similarity]
        methods: [base, robust]
        seeds: [0, 1, 2]
    lstm:
      - {classifiers: [lstm_cnn], noises: *noises}
      - {classifiers: [lstm_cnn], noises: *noises, rates: [0.4], methods: [den, seal, plc, ctp]}
    neural:
      - {classifiers: [transformer]}
      - classifiers: [lstm_cnn]
        noises: [similarity]
        rates: [0.4]
        methods: [base, den, seal, plc, ctp]
    brief:
      - {noises: *any, methods: [base, robust]}
