version: 2

sources:
  - name: serving
    config:
      meta:
        plugin: sqlite
        path: predictions.db
    tables:
      - name: predictions
