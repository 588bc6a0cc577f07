# Set to null any source that you do not have.
sources:
  products:
    flipkart: $WILDTEXT_DATA/products/flipkart.csv
    wdc: $WILDTEXT_DATA/products/wdc.json.gz
    retail: $WILDTEXT_DATA/products/retail.csv
    pricerunner: $WILDTEXT_DATA/products/pricerunner_aggregate.csv
    shopmania: $WILDTEXT_DATA/products/shopmania.csv
    skroutz: $WILDTEXT_DATA/products/skroutz_aggregate.csv
  glove: $WILDTEXT_DATA/glove.42B.300d.txt

product_study:
  encoder: sentence-transformers/all-MiniLM-L12-v2
  classifiers:
    lstm_cnn:
      word_size: 300
      character_size: 25
      filters: 25
      hidden_size: 100
      schedule: {batch_size: 16, learning_rate: 0.0005}
    transformer:
      model: google-bert/bert-base-uncased
      schedule: {batch_size: 32, learning_rate: 0.00003}

product_grid:
  run: paper
  parts:
    paper:
      - {classifiers: [lstm_cnn, transformer]}
      - classifiers: [lstm_cnn]
        noises: &noises [last_epoch, multi_epoch, multi_model, similarity]
        methods: [base, den, seal, plc, ctp]
      - {classifiers: [lstm_cnn], noises: *noises, rates: [0.6], methods: [base, ctp]}
