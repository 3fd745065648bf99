database_name: Driftline
# What `driftline export --format duckdb` writes, in the folder that Superset runs in.
sqlalchemy_uri: duckdb:///drift_export.duckdb?access_mode=read_only
# Every query opens the file anew, so a new export shows at once.
cache_timeout: -1
expose_in_sqllab: false
allow_csv_upload: false
extra: {}
uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
version: 1.0.0
