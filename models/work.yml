# Work tables. Each model's first line gives its grain. With no monitor, they are all disabled.
version: 2

models:
  - name: int_drift__adversarial
    config: &on
      enabled: "{{ var('drift_monitors', none) not in (none, {}) }}"
  - {name: int_drift__baseline_cells, config: *on}
  - {name: int_drift__bins, config: *on}
  - {name: int_drift__category_proportions, config: *on}
  - {name: int_drift__content_tests, config: *on}
  - {name: int_drift__drivers, config: *on}
  - {name: int_drift__ecdf_summaries, config: *on}
  - {name: int_drift__features, config: *on}
  - {name: int_drift__findings, config: *on}
  - {name: int_drift__forests, config: *on}
  - {name: int_drift__health, config: *on}
  - {name: int_drift__incidents, config: *on}
  - {name: int_drift__ks_tests, config: *on}
  - {name: int_drift__monitors, config: *on}
  - {name: int_drift__performance, config: *on}
  - {name: int_drift__production_cells, config: *on}
  - {name: int_drift__production_sample, config: *on}
  - {name: int_drift__reference_cells, config: *on}
  - {name: int_drift__reference_sample, config: *on}
  - {name: int_drift__scores, config: *on}
  - {name: int_drift__segments, config: *on}
  - {name: int_drift__shown_categories, config: *on}
  - {name: int_drift__signals, config: *on}
  - {name: int_drift__splits, config: *on}
  - {name: int_drift__summaries, config: *on}
  - {name: int_drift__verdicts, config: *on}
  - {name: int_drift__window_updates, config: *on}
  - {name: int_drift__windows, config: *on}
  - {name: stg_drift__stored_alerts, config: *on}
  - {name: stg_drift__stored_columns, config: *on}
  - {name: stg_drift__stored_verdicts, config: *on}
  - {name: stg_drift__stored_windows, config: *on}
  # `state:modified` ignores variables, but compares a description that is to be persisted.
  - name: stg_drift__relations
    config: {<<: *on, persist_docs: {relation: true}}
    description: "The relations of the settings with hash {{ local_md5(var('drift_monitors', none) | string) }}."
