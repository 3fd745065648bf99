version: 2

sources:
  - name: wordnet
    tables:
      - name: definitions
        description: Definitions of nouns from WordNet 3.0, with their all-MiniLM-L6-v2 embeddings.
        config:
          meta:
            external_location: data/definitions.parquet
